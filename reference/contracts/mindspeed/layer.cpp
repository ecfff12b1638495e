// The operations with arithmetic. Upstream leaves the order of every sum open, so each runs twice:
// in float for the reference's bits, and in Bounded for the bound.
#include <algorithm>

#include "core/memory.h"
#include "core/require.h"
#include "reference/contracts/mindspeed/mindspeed.h"
#include "reference/contracts/rows.h"
#include "reference/experts/routed.h"

namespace tokenyard::reference::mindspeed {
namespace {

/// At the least: a result in FP32, and again with its bound.
constexpr double bytes_per_value = sizeof(float) + sizeof(Bounded);

/// The run in float gives an output its values.
void add_result(Call& call, const std::string& name, DType dtype, const Extents& extents,
                const Matrices<float>& values) {
  const std::vector<View> views = call.outputs(name, dtype, extents);
  call.amend(name, [&](Expected& output, Index rank) {
    store(values[rank].values, views[rank]);
    output.any_nan = true;
  });
}

/// The run in Bounded then gives it its bounds.
void add_result(Call& call, const std::string& name, DType /*dtype*/, const Extents& /*extents*/,
                const Matrices<Bounded>& bounded_values) {
  call.amend(name, [&](Expected& output, Index rank) {
    output.bounds = elementwise(range_of, bounded_values[rank]).values;
  });
}

/// The bound is that of separate kernels, which round more often, so it covers fused ones too.
template <class Run>
void run_and_bound(const Call& call, Arithmetic arithmetic, const Run& run) {
  run(float{}, arithmetic);
  arithmetic.fused = false;
  if (call.eval_options().needs_bounds) run(Bounded{}, arithmetic);
}

Arithmetic read_arithmetic(Call& call, DType values, DType weights) {
  const double limit = call.number("swiglu_limit", 0);
  return {values,
          weights,
          call.flag("fused", false),
          {limit > 0 ? round_to(values, static_cast<float>(limit)) : INFINITY}};
}

/// [t, K], or else [t, E] with a weight for every expert.
struct RoutingWeights {
  Views given;
  bool dense = false;
};

RoutingWeights read_routing_weights(Call& call, const Routing& routing, bool may_be_dense) {
  const Index experts = read_local_experts(call) * call.ranks();
  const bool dense = may_be_dense && experts != routing.top_k &&
                     call.inputs("routing_weights", wide_floats, {"t", "W"})[0].shape[1] == experts;
  for (Index rank = 0; dense && rank < call.ranks(); ++rank) {
    require(std::ranges::count(routing.ranks[rank].ids, experts) == 0,
            "rank {}: the id {} has no column in the dense \"routing_weights\"", rank, experts);
  }
  return {call.inputs("routing_weights", wide_floats, {"t", dense ? experts : routing.top_k}),
          dense};
}

template <class T>
Differentiable<Matrices<T>> slot_weights(const RoutingWeights& weights, const Routing& routing) {
  Matrices<T> values = load_matrices<T>(weights.given);
  std::vector<std::function<Matrix<T>(const Matrix<T>&)>> spread;
  for (std::size_t rank = 0; weights.dense && rank < values.size(); ++rank) {
    auto picked =
        pick(values[rank], routing.ranks[rank].ids, routing.top_k, weights.given[0].dtype);
    values[rank] = std::move(picked.value);
    spread.push_back(std::move(picked.backward));
  }
  return {std::move(values), [spread = std::move(spread)](Matrices<T> gradient) {
            for (std::size_t rank = 0; rank < spread.size(); ++rank) {
              gradient[rank] = spread[rank](gradient[rank]);
            }
            return gradient;
          }};
}

void warn_of_mc2_limits(Call& call, const Routing& routing, DType dtype) {
  Index tokens = 1;
  for (Index rank = 0; rank < call.ranks(); ++rank) tokens = std::max(tokens, routing.tokens(rank));
  warn_of_limits(call, mc2_requirements({.ranks = call.ranks(),
                                         .experts = read_local_experts(call) * call.ranks(),
                                         .top_k = routing.top_k,
                                         .hidden = call.size("H"),
                                         .intermediate = call.size("I"),
                                         .tokens_per_rank = tokens,
                                         .dispatch_dtype = dtype,
                                         .combine_dtype = dtype}));
}

/// By rank and token.
template <class T>
RowObserver<T> terms_into(std::vector<std::vector<std::vector<Term>>>& terms) {
  if constexpr (std::is_same_v<T, Bounded>) {
    return [&](const Plan& plan, const Matrices<T>& rows) {
      for (Index rank = 0; rank < std::ssize(rows); ++rank) {
        const Matrix<Range> ranges = elementwise(range_of, rows[rank]);
        plan.for_each_row(rank, [&](Index row, const Slot& slot) {
          terms[slot.rank].resize(plan.tokens(slot.rank));
          terms[slot.rank][slot.token].push_back(
              term_of(fmt::format("slot {}", slot.k), ranges.row(row), 0.5));
        });
      }
    };
  }
  return {};
}

void layer(Call& call, bool with_gradients) {
  const Index local = read_local_experts(call);
  const bool mc2 = call.choice("dispatcher", {"alltoall", "mc2"}, "alltoall") == "mc2";
  require(!mc2 || call.flag("fused", true), "the dispatcher mc2 needs fused to be true");
  Routing routing = read_routing(call, "selected_experts");
  if (call.flag("force_balance", false)) {
    for (RankRouting& own : routing.ranks) balance(own.ids, local * call.ranks());
  }
  const auto plan = std::make_shared<const Plan>(plan_slots(call, routing));
  const RoutingWeights weights = read_routing_weights(call, routing, !mc2);
  const Views tokens = call.inputs("hidden_states", wide_floats, {"t", "H"});
  const DType x = tokens[0].dtype;
  const DType w = weights.given[0].dtype;
  const Views down = call.inputs("fc2_weight", {x}, {local, "I", "H"});
  const Views up = call.inputs("fc1_weight", {x}, {local, "H", 2 * call.size("I")});
  const Views gradient = with_gradients ? call.inputs("grad_output", {w}, {"t", "H"}) : Views();
  std::vector<ExpertWeights> experts;
  experts.reserve(up.size());
  for (Index rank = 0; rank < call.ranks(); ++rank) experts.push_back({up[rank], down[rank]});
  if (mc2) warn_of_mc2_limits(call, routing, x);

  double slots_in_all = 0;
  for (const RankRouting& own : routing.ranks) slots_in_all += real(std::ssize(own.ids));
  require_memory(bytes_per_value * slots_in_all * real(call.size("H") + 2 * call.size("I")),
                 "the experts' rows");

  Arithmetic chosen = read_arithmetic(call, x, w);
  chosen.fused = chosen.fused || mc2;
  run_and_bound(call, chosen, [&]<class T>(T, const Arithmetic& arithmetic) {
    const Differentiable<Matrices<T>> slots = slot_weights<T>(weights, routing);
    std::vector<std::vector<std::vector<Term>>> terms(call.ranks());
    const auto output = routed_experts<T>(plan, load_matrices<T>(tokens), slots.value, experts,
                                          arithmetic, terms_into<T>(terms));
    add_result(call, "output", w, {"t", "H"}, output.value);
    call.amend("output", [&](Expected& own, Index rank) { own.terms = std::move(terms[rank]); });
    if (!with_gradients) return;
    const RoutedGradients<T> of = output.backward(load_matrices<T>(gradient));
    add_result(call, "grad_hidden_states", x, {"t", "H"}, of.tokens);
    add_result(call, "grad_routing_weights", w, {"t", weights.given[0].shape[1]},
               slots.backward(of.weights));
    add_result(call, "grad_fc1_weight", x, {local, "H", 2 * call.size("I")}, of.up);
    add_result(call, "grad_fc2_weight", x, {local, "I", "H"}, of.down);
  });
}

}  // namespace

void grouped_matmul(Call& call) {
  const ConstView x = call.input("x", wide_floats, {"n", "A"});
  const ConstView weight = call.input("weight", {x.dtype}, {"L", "A", "B"});
  std::vector<Segment> groups;
  Index end = 0;
  for (const Index count : load_integers(call.input("group_list", {DType::i64}, {"L"}))) {
    require(count >= 0 && count <= x.rows() - end,
            "\"group_list\" must hold counts, not running totals, that add up to the {} rows",
            x.rows());
    groups.push_back({std::exchange(end, end + count), count});
  }
  require(end == x.rows(), R"("group_list" counts {} rows, but "x" has {})", end, x.rows());
  require_memory(bytes_per_value * real(x.rows()) * real(call.size("B")), "the product");
  run_and_bound(call, {}, [&]<class T>(T, const Arithmetic&) {
    const auto y = reference::grouped_matmul(load_matrix<T>(x), groups, weight, x.dtype);
    add_result(call, "y", x.dtype, {"n", "B"}, Matrices<T>{y.value});
    if (!call.has("grad_y")) return;
    const auto of = y.backward(load_matrix<T>(call.input("grad_y", {x.dtype}, {"n", "B"})));
    add_result(call, "grad_x", x.dtype, {"n", "A"}, Matrices<T>{of.rows});
    add_result(call, "grad_weight", x.dtype, {"L", "A", "B"}, Matrices<T>{of.weights});
  });
}

void swiglu(Call& call) {
  const ConstView x = call.input("x", wide_floats, {"n", "W"});
  require(x.shape[1] % 2 == 0, "\"x\" has {} columns, which do not make two halves", x.shape[1]);
  const Extents half = {"n", x.shape[1] / 2};
  run_and_bound(
      call, read_arithmetic(call, x.dtype, x.dtype), [&]<class T>(T, const Arithmetic& arithmetic) {
        const auto y = activate(load_matrix<T>(x), arithmetic);
        add_result(call, "y", x.dtype, half, Matrices<T>{y.value});
        if (!call.has("grad_y")) return;
        add_result(call, "grad_x", x.dtype, {"n", "W"},
                   Matrices<T>{y.backward(load_matrix<T>(call.input("grad_y", {x.dtype}, half)))});
      });
}

void combine(Call& call) {
  const Routing routing = read_routing(call, "selected_experts");
  const auto plan = std::make_shared<const Plan>(plan_slots(call, routing));
  const Views rows = call.inputs("expert_output", wide_floats, {"n", "H"});
  const Views weights = call.inputs("routing_weights", wide_floats, {"t", "K"});
  const DType x = rows[0].dtype;
  const DType w = weights[0].dtype;
  run_and_bound(
      call, {x, w, call.flag("fused", false)}, [&]<class T>(T, const Arithmetic& arithmetic) {
        const auto output =
            weighted_combine(plan, load_matrices<T>(rows), load_matrices<T>(weights), arithmetic);
        add_result(call, "output", w, {"t", "H"}, output.value);
        if (!call.has("grad_output")) return;
        const auto of =
            output.backward(load_matrices<T>(call.inputs("grad_output", {w}, {"t", "H"})));
        add_result(call, "grad_routing_weights", w, {"t", "K"}, of.weights);
        // One product for each element leaves nothing open.
        if constexpr (std::is_same_v<T, float>)
          add_result(call, "grad_expert_output", x, {"n", "H"}, of.rows);
      });
  const SumRule weighted = [&](Index rank, Index token, const std::vector<Contribution>& returned) {
    Sum sum{w, Sum::Step::rounded_product};
    const std::vector<float> own = load(weights[rank].row(token));
    for (const Contribution& row : returned) sum.terms.push_back({row.row, own[row.slot.k]});
    return sum;
  };
  describe_sums(call, *plan, weighted, "output", rows);
}

void forward(Call& call) { layer(call, false); }

void backward(Call& call) { layer(call, true); }

}  // namespace tokenyard::reference::mindspeed
