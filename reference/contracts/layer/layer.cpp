// A whole layer, of anyone's making. How it is shared out plays no part, so the tokens of all ranks
// go through one copy of it.
#include <cmath>

#include "core/memory.h"
#include "core/require.h"
#include "reference/contracts/layer/read_layer.h"
#include "reference/contracts/registry.h"

namespace tokenyard::reference::layer {
namespace {

template <class T>
Matrix<T> stacked(const Views& views) {
  Matrix<T> all{0, views[0].row_size()};
  for (const ConstView& view : views) {
    std::ranges::copy(load_matrix<T>(view).values, std::back_inserter(all.values));
    all.rows += view.rows();
  }
  return all;
}

/// Implementations differ in how often they round, so no worst case is known.
Range likely_range(const Bounded& own) { return around(own.value, own.likely()); }

class LayerCall {
 public:
  LayerCall(Call& call, bool with_gradients)
      : call_(call),
        x_(call.inputs("x", wide_floats, {"t", "H"})),
        layer_(read_layer(call, x_[0].dtype)) {
    for (const ConstView& own : x_) starts_.push_back(starts_.back() + own.rows());
    const double rows =
        real(starts_.back() * layer_.gate.top_k) * real(call.size("H") + 2 * call.size("I"));
    require_memory(
        sizeof(Bounded) * (4 * rows + (with_gradients ? 4 * real(layer_.experts[0].up.size()) : 0)),
        "the layer");
    find_open_tokens();
    if (!with_gradients) return;
    gradient_ = call.inputs("grad_y", {x_[0].dtype}, {"t", "H"});
    require(tied_.empty() && poisoned_.empty(),
            "the experts of a token hang on a tie or a NaN, so the gradients cannot be judged; "
            "give the input \"ids\"");
  }

  void run() {
    run_in<float>();
    if (!call_.eval_options().needs_bounds) return;
    layer_.arithmetic.weights = layer_.arithmetic.values;
    layer_.arithmetic.may_be_atomic = true;
    run_in<Bounded>();
  }

 private:
  template <class T>
  Matrix<T> tokens() const {
    Matrix<T> all = stacked<T>(x_);
    for (const Index token : poisoned_) std::ranges::fill(all.row(token), T{});
    return all;
  }

  /// A choice that is given is taken as it is.
  void find_open_tokens() {
    const Matrix<float> plain = stacked<float>(x_);
    for (Index token = 0; token < plain.rows; ++token) {
      if (!std::ranges::all_of(plain.row(token), [](float own) { return std::isfinite(own); }))
        poisoned_.push_back(token);
    }
    if (call_.has("ids")) {
      Matrix<Index> ids{plain.rows, layer_.gate.top_k, {}};
      for (const ConstView& own : call_.inputs("ids", {DType::i64}, {"t", ids.columns}))
        std::ranges::copy(load_integers(own), std::back_inserter(ids.values));
      require(std::ranges::count(ids.values, -1) == 0, "the input \"ids\" has an unused slot");
      layer_.gate.choose = [ids](const Matrix<float>& /*scores*/) { return ids; };
      return;
    }
    if (!call_.eval_options().needs_bounds) return;
    const Matrix<Bounded> logits = router_logits(layer_, tokens<Bounded>()).value;
    for (Index token = 0; token < logits.rows; ++token) {
      if (is_near_tie(layer_.gate, logits.row(token), x_[0].dtype)) tied_.push_back(token);
    }
  }

  /// The run in float gives an output its values, and that in Bounded its bounds.
  template <class T>
  void put(Index rank, const std::string& name, const ConstView& like, std::span<const T> values) {
    if constexpr (std::is_same_v<T, float>) {
      call_.output(rank, name, {float_tensor(like.dtype, like.shape, values)});
    } else {
      std::vector<Range>& bounds = call_.expected(rank, name).bounds;
      bounds.resize(values.size());
      std::ranges::transform(values, bounds.begin(), likely_range);
    }
  }

  template <class T>
  void put_rows(const std::string& name, const Matrix<T>& rows) {
    for (Index rank = 0; rank < call_.ranks(); ++rank)
      put<T>(rank, name, x_[rank],
             std::span(rows.values).subspan(starts_[rank] * rows.columns, x_[rank].size()));
  }

  /// Its rank's "y", and its row there.
  std::pair<Expected&, Index> place_of(Index token) const {
    const Index rank = std::ranges::upper_bound(starts_, token) - starts_.begin() - 1;
    return {call_.expected(rank, "y"), token - starts_[rank]};
  }

  void add_term(const Slot& slot, std::span<const Bounded> values) const {
    const auto [y, row] = place_of(slot.token);
    std::vector<Range> ranges(values.size());
    std::ranges::transform(values, ranges.begin(), likely_range);
    y.terms.resize(y.tensor.shape()[0]);
    y.terms[row].push_back(term_of(
        slot.k < 0 ? "the shared expert" : fmt::format("its choice {}", slot.k + 1), ranges, 0.5));
  }

  /// A token that hangs on a tie may be anything finite, and one with a NaN anything.
  void loosen_open_tokens() const {
    const float most = largest(DType::f32);
    for (const auto& [open, range] :
         {std::pair{&tied_, Range{-most, most}}, {&poisoned_, Range{}}}) {
      for (const Index token : *open) {
        const auto [y, row] = place_of(token);
        std::ranges::replace_if(std::span(y.bounds).subspan(row * call_.size("H"), call_.size("H")),
                                &Range::is_bounded, range);
        y.terms[row].clear();
      }
    }
  }

  template <class T>
  void run_in() {
    TermObserver<T> observe;
    if constexpr (std::is_same_v<T, Bounded>) {
      if (gradient_.empty()) observe = std::bind_front(&LayerCall::add_term, this);
    }
    const MoeResult<T> result = run_layer<T>(layer_, {tokens<T>()}, observe);
    if (gradient_.empty()) {
      put_rows("y", result.output.value[0]);
      if (observe) loosen_open_tokens();
      return;
    }
    const MoeGradients<T> of = result.output.backward({stacked<T>(gradient_)});
    put_rows("grad_x", of.tokens[0]);
    const ExpertWeights& experts = layer_.experts[0];
    Named<std::optional<ConstView>> weights = {{"router", layer_.router},
                                               {"router_bias", layer_.router_bias},
                                               {"up", experts.up},
                                               {"down", experts.down},
                                               {"up_bias", experts.up_bias},
                                               {"down_bias", experts.down_bias},
                                               {"shared_gate", layer_.shared_gate}};
    if (layer_.shared)
      weights.insert({{"shared_up", layer_.shared->up}, {"shared_down", layer_.shared->down}});
    for (const auto& [name, view] : weights) {
      if (view) put<T>(0, "grad_" + name, {nullptr, DType::f32, view->shape}, of.of(name));
    }
  }

  Call& call_;
  Views x_;
  MoeLayer layer_;
  Views gradient_;
  std::vector<Index> starts_ = {0};
  std::vector<Index> tied_;
  std::vector<Index> poisoned_;
};

void forward(Call& call) { LayerCall(call, false).run(); }
void backward(Call& call) { LayerCall(call, true).run(); }

}  // namespace

Contract contract() { return {{{"layer.forward", forward}, {"layer.backward", backward}}}; }

}  // namespace tokenyard::reference::layer
