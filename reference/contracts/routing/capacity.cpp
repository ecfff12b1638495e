#include "reference/routing/capacity.h"

#include <cmath>

#include "core/require.h"
#include "reference/arithmetic/differentiable.h"
#include "reference/contracts/routing/routing.h"

namespace tokenyard::reference::routing {
namespace {

Matrix<float> read_probabilities(Call& call, const DTypes& dtypes) {
  Matrix<float> probs = load_matrix<float>(call.input("probs", dtypes, {"t", "E"}));
  const auto nan =
      std::ranges::find_if(probs.values, [](float value) { return std::isnan(value); });
  require(nan == probs.values.end(), "\"probs\" has a NaN for token {}",
          (nan - probs.values.begin()) / probs.columns);
  return probs;
}

/// Which tied tokens an expert marks is open, so the capture's are preferred, and after them those
/// on which a mark would not show.
Matrix<Index> tie_preferences(const Call& call, const Matrix<float>& probs,
                              const Matrix<float>& routed, DType dtype, bool padded) {
  const Shape shape = {routed.rows, routed.columns};
  const std::optional<ConstView> map = call.seen(0, "map", DType::boolean, shape);
  const std::optional<ConstView> seen = map ? map : call.seen(0, "probs", dtype, shape);
  if (!seen) return elementwise([](float is_routed) { return Index{is_routed != 0}; }, routed);
  const auto preference = [&](float is_marked, float is_routed, float prob) -> Index {
    if (is_marked != 0) return 2;
    return (padded || is_routed != 0) && (map || prob != 0) ? 0 : 1;
  };
  return elementwise(preference, load_matrix<float>(*seen), routed, probs);
}

}  // namespace

void capacity(Call& call) {
  const Matrix<float> probs = read_probabilities(call, wide_floats);
  const DType dtype = call.input("probs", {}, {"t", "E"}).dtype;
  const Matrix<float> routed = load_matrix<float>(call.input("map", {DType::boolean}, {"t", "E"}));
  const double factor = call.number("capacity_factor");
  require(factor >= 0 && std::isfinite(factor), "the capacity factor must be 0 or more, not {}",
          factor);
  const Index most =
      expert_capacity(probs.rows, call.integer("top_k", 1, probs.columns), probs.columns, factor);
  // Upstream looks at the policy only when it may have to drop.
  const std::string policy = most > probs.rows
                                 ? call.text("drop_policy", "probs")
                                 : call.choice("drop_policy", {"probs", "position"}, "probs");
  const bool padded = call.flag("pad_to_capacity", false);
  Matrix<Index> map = mark_tokens(policy == "probs" ? probs : routed,
                                  tie_preferences(call, probs, routed, dtype, padded), most);
  if (!padded) {
    map = elementwise([](Index mark, float is_routed) { return is_routed != 0 ? mark : 0; }, map,
                      routed);
  }
  const auto masked = [](float prob, Index mark) { return prob * static_cast<float>(mark); };
  const Shape shape = {probs.rows, probs.columns};
  call.output(0, "map", {integer_tensor(DType::boolean, shape, map.values)});
  call.output(0, "probs",
              {float_tensor(dtype, shape, elementwise(masked, probs, map).values), true});
}

void gshard(Call& call) {
  const Matrix<float> probs = read_probabilities(call, {DType::f32});
  const Index top_k = call.integer("top_k", 1, probs.columns);
  const Queued queued = queue_tokens(probs, top_k, call.integer("capacity", 0, INT32_MAX),
                                     call.flag("batch_prioritized"));
  const Shape shape = {probs.rows, top_k};
  call.output(0, "ids", {integer_tensor(DType::i32, shape, queued.ids)});
  call.output(0, "positions", {integer_tensor(DType::i32, shape, queued.positions)});
  call.output(0, "weights",
              {float_tensor(DType::f32, shape, pick(probs, queued.kept_ids, top_k).value.values)});
}

void expert_choice(Call& call) {
  const Matrix<float> probs = transposed(read_probabilities(call, {DType::f32}));
  const Index count = call.integer("capacity", 0, probs.columns);
  const std::vector<Index> tokens = top_columns(probs, count);
  const Shape shape = {probs.rows, count};
  call.output(0, "token_ids", {integer_tensor(DType::i32, shape, tokens)});
  call.output(0, "weights",
              {float_tensor(DType::f32, shape, pick(probs, tokens, count).value.values)});
}

}  // namespace tokenyard::reference::routing
