#include "oracle/cases/layer_inputs.h"

#include <cmath>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/layer/read_layer.h"

namespace tokenyard::oracle::layer_cases {
namespace {

using Floats = std::vector<float>;

Index router_width(const CaseContext& context) {
  return context.test_case.experts() + stated_or<Index>(context.stated, "zero_experts", 0);
}

/// Even about 0, with a variance of 1.
float noise(Random& random) { return (random.unit() - 0.5F) * 3.4641F; }

Params params_with_stated(const CaseContext& context) {
  Params params = context.stated;
  params.merge(params_of(context.test_case));
  return params;
}

class WeightMaker {
 public:
  WeightMaker(const CaseContext& context, DType dtype)
      : context_(context),
        dtype_(dtype),
        is_sparse_(context.kind() == Values::order_proof),
        random_(context.test_case.seed, Purpose::weights, is_sparse_ ? 1 : 0) {}

  /// A product with values of the size 1 has about that `size`.
  Tensor matrices(Index count, Index rows, Index columns, float size, Index filled_of = 1) {
    Floats values(count * rows * columns);
    const float scale = size / std::sqrt(static_cast<float>(rows));
    for (Index i = 0; !is_sparse_ && i < std::ssize(values); i += 4) {
      const std::uint64_t bits = random_.bits();
      for (Index j = 0; j < 4 && i + j < std::ssize(values); ++j)
        values[i + j] =
            (static_cast<float>(bits >> (16 * j) & 0xFFFF) * 0x1p-16F - 0.5F) * 3.4641F * scale;
    }
    for (Index i = 0; is_sparse_ && i < count * columns; ++i) {
      if (random_.below(filled_of) > 0) continue;
      values[(i / columns * rows + random_.below(rows)) * columns + i % columns] =
          std::ldexp(random_.below(4) == 0 ? -1.0F : 1.0F, std::ilogb(size));
    }
    return float_tensor(dtype_, {count, rows, columns}, values);
  }

  /// BF16 holds them, as a module may cast them.
  Tensor terms(DType dtype, const Shape& shape, float size, float offset = 0) {
    Floats values(ConstView{nullptr, dtype, shape}.size());
    for (float& value : values) value = round_to(DType::bf16, offset + size * noise(random_));
    return float_tensor(dtype, shape, values);
  }

  Tensor router() {
    const Index hidden = context_.test_case.hidden;
    const std::vector<Index> columns = logit_columns(context_);
    Floats values(hidden * columns.size());
    for (float& value : values)
      value = is_sparse_ ? 0 : noise(random_) * 0.03F / std::sqrt(static_cast<float>(hidden));
    for (std::size_t id = 0; id < columns.size(); ++id)
      values[columns[id] * columns.size() + id] = 1;
    return float_tensor(dtype_, {hidden, std::ssize(columns)}, values);
  }

 private:
  const CaseContext& context_;
  DType dtype_;
  bool is_sparse_;
  Random random_;
};

/// The case's experts lead, and what the gate then chooses is moved clear of the rest.
Floats draw_logits(const reference::Gate& gate, std::span<const Index> wanted, Index width,
                   Random& random) {
  Floats logits(width);
  for (float& logit : logits) logit = 4 * random.unit() - 3;
  for (const Index id : wanted) {
    if (id >= 0) logits[id] = 2 * random.unit() + 0.75F;
  }
  for (const Index id : choose_experts(gate, reference::Matrix<float>{1, width, logits}))
    logits[id] += 0.75F;
  for (float& logit : logits) logit -= 0.5F;
  return logits;
}

}  // namespace

std::vector<Index> logit_columns(const CaseContext& context) {
  require(context.test_case.hidden >= router_width(context),
          "a layer's cases need a hidden size of at least its count of experts");
  std::vector<Index> columns =
      Random(context.test_case.seed, Purpose::popularity).permutation(context.test_case.hidden);
  columns.resize(router_width(context));
  return columns;
}

Named<Tensor> weights_for(const CaseContext& context, DType dtype) {
  const TestCase& test_case = context.test_case;
  const auto says = [&](std::string_view name) { return stated_or(context.stated, name, false); };
  const Capture capture{"", params_with_stated(context), {{}}};
  reference::Call call(capture, 1);
  const Index halves = call.flag("gated", true) ? 2 : 1;
  // Some activations reach their limit.
  const auto size = static_cast<float>(std::max(call.number("limit", 0) / 2.5, 1.0));
  const Index experts = test_case.experts();
  const Index hidden = test_case.hidden;
  const Index width = test_case.intermediate;
  WeightMaker make(context, dtype);
  Named<Tensor> all = {
      {"router", make.router()},
      {"up", make.matrices(experts, hidden, halves * width, size)},
      {"down", make.matrices(experts, width, hidden, 1, test_case.top_k > 2 ? 2 : 1)}};
  if (const Index shared = call.integer("shared_experts", 0, 64, 0) * width; shared > 0)
    all.insert({{"shared_up", make.matrices(1, hidden, halves * shared, size)},
                {"shared_down", make.matrices(1, shared, hidden, 0.5F, 2)}});
  if (says("shared_gate"))
    all["shared_gate"] = make.terms(dtype, {hidden}, 0.5F / std::sqrt(static_cast<float>(hidden)));
  if (says("router_bias")) all["router_bias"] = make.terms(dtype, {router_width(context)}, 0.25F);
  if (says("expert_bias"))
    all.insert({{"up_bias", make.terms(dtype, {experts, halves * width}, 0.5F)},
                {"down_bias", make.terms(dtype, {experts, hidden}, size * size)}});
  // With groups it makes every key negative, so that one which is left out must not count as 0.
  const reference::Gate gate = reference::layer::read_gate(call);
  if (says("score_bias"))
    all["score_bias"] = make.terms(DType::f32, {router_width(context)},
                                   gate.score == reference::Gate::Score::softmax ? 0.02F : 0.1F,
                                   gate.top_groups < gate.groups ? -1.25F : 0);
  return all;
}

Tensors tokens_for(const CaseContext& context, const Named<Tensor>& weights, DType dtype) {
  const TestCase& test_case = context.test_case;
  Capture capture{"", params_with_stated(context), {{}}};
  for (const auto& [name, tensor] : weights)
    capture.common.inputs[name] = Tensor::borrowing(tensor.view());
  reference::Call call(capture, 1);
  const reference::MoeLayer layer = reference::layer::read_layer(call, dtype);
  const std::vector<Index> columns = logit_columns(context);
  return context.on_ranks([&](Index rank) {
    Random random(test_case.seed, Purpose::scores, context.round, rank);
    const std::span<const Index> ids = test_case.ids[test_case.rounds[context.round].handle][rank];
    reference::Matrix<float> x{context.tokens(rank), test_case.hidden};
    std::vector<Index> open = random.permutation(x.rows);
    for (Index pass = 0; !open.empty(); ++pass) {
      require(pass < 200, "no tokens were found whose experts do not hang on a tie");
      reference::Matrix<reference::Bounded> drawn{std::ssize(open), x.columns};
      for (Index i = 0; i < drawn.rows; ++i) {
        const std::span<float> row = x.row(open[i]);
        for (float& value : row) value = noise(random);
        const Floats logits =
            draw_logits(layer.gate, ids.subspan(open[i] * test_case.top_k, test_case.top_k),
                        std::ssize(columns), random);
        for (std::size_t id = 0; id < columns.size(); ++id) row[columns[id]] = logits[id];
        for (Index j = 0; j < x.columns; ++j) drawn(i, j) = {row[j] = round_to(dtype, row[j])};
      }
      const auto logits = router_logits(layer, drawn).value;
      Index i = 0;
      std::erase_if(open, [&](Index) { return !is_near_tie(layer.gate, logits.row(i++), dtype); });
    }
    return float_tensor(dtype, {x.rows, x.columns}, x.values);
  });
}

}  // namespace tokenyard::oracle::layer_cases
