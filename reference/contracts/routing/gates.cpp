// The top-k gates. A token's choice is the capture's if the gate allows that, and its weights are
// then bounded for those experts.
#include <cmath>

#include "core/require.h"
#include "reference/contracts/routing/routing.h"
#include "reference/routing/near_ties.h"
#include "reference/routing/ranking.h"

namespace tokenyard::reference::routing {
namespace {

using Score = Gate::Score;

ConstView read_logits(Call& call) { return call.input("logits", wide_floats, {"t", "E"}); }

Index read_count(Call& call, std::string_view name, std::optional<Index> fallback = {}) {
  return call.integer(name, 1, max_width, fallback);
}

Gate grouped_gate(Call& call, Score score) {
  const double scale = call.number("scale", 1);
  require(std::isfinite(static_cast<float>(scale)), "the parameter \"scale\" is not finite");
  return {.top_k = read_count(call, "top_k"),
          .score = score,
          .scale = scale,
          .groups = read_count(call, "num_groups", 1),
          .top_groups = read_count(call, "topk_groups", 1)};
}

std::vector<float> read_bias(Call& call) { return load(call.input("bias", {DType::f32}, {"E"})); }

/// The ids that a capture shows for a token, given the reference's own. They may be nonsense.
using Shown = std::function<std::vector<Index>(Index token, std::span<const Index> own)>;

struct Choice {
  std::vector<Index> ids;
  std::vector<float> weights = {};
  std::vector<Range> bounds = {};
  std::vector<Index> open_tokens = {};
};

std::vector<Range> weight_bounds(const Gate& gate, const Matrix<double>& logits,
                                 const std::vector<Index>& ids, DType dtype) {
  const Matrix<double> weights = gate_weights(gate, logits, ids).value;
  const double rounding = dtype == DType::f32 ? 0 : unit_roundoff(dtype);
  // A score may underflow before it is divided by as little as 1e-20, and scaled.
  const double growth =
      std::fabs(gate.scale) * (gate.score == Score::sigmoid && gate.renormalize ? 1e20 : 1);
  const double floor = std::max(underflow_error(dtype), growth * underflow_error(DType::f32));
  std::vector<Range> bounds;
  for (Index token = 0; token < logits.rows; ++token) {
    // A logit that masks an expert adds no error, however far below the others it is.
    const double relevant = std::fabs(std::ranges::max(logits.row(token))) + 1024;
    double largest = 0;
    for (const double logit : logits.row(token)) {
      if (std::isfinite(logit)) largest = std::max(largest, std::min(std::fabs(logit), relevant));
    }
    const double share = (static_cast<double>(logits.columns) + 2 * largest + 16) * 0x1p-22;
    for (const double weight : weights.row(token)) {
      bounds.push_back(around(weight, (share + rounding) * std::fabs(weight) + floor));
    }
  }
  return bounds;
}

/// Whether later kernels can take these ids: none is out of range, and only -1 comes twice.
bool is_safe(const std::vector<Index>& ids, Index top_k, Index experts) {
  return std::ssize(ids) <= top_k && std::ranges::all_of(ids, [&](Index id) {
           return id == -1 || (id >= 0 && id < experts && std::ranges::count(ids, id) == 1);
         });
}

/// Unless `shows_choice`, the capture has only weights, and a token whose choice hangs on a tie
/// cannot be judged.
Choice choose(const Gate& gate, const ConstView& logits, DType dtype, bool in_order,
              bool shows_choice, const Shown& shown) {
  Matrix<float> narrow = load_matrix<float>(logits);
  std::vector<bool> has_nan(narrow.rows);
  for (Index token = 0; token < narrow.rows; ++token) {
    has_nan[token] =
        std::ranges::any_of(narrow.row(token), [](float own) { return std::isnan(own); });
    if (has_nan[token]) std::ranges::fill(narrow.row(token), 0.0F);
  }
  const Matrix<double> wide = elementwise([](float own) -> double { return own; }, narrow);
  Choice choice{choose_experts(gate, narrow)};
  std::vector<Index> weighted = choice.ids;
  for (Index token = 0; token < wide.rows; ++token) {
    const std::span<Index> own = std::span(choice.ids).subspan(token * gate.top_k, gate.top_k);
    std::vector<Index> theirs = shown(token, own);
    if (has_nan[token]) {
      choice.open_tokens.push_back(token);
      if (is_safe(theirs, gate.top_k, wide.columns))
        std::ranges::fill(std::ranges::copy(theirs, own.begin()).out, own.end(), -1);
      continue;
    }
    const auto allowed = allowed_choice(gate, wide.row(token), theirs, in_order);
    if (!shows_choice && hangs_on_tie(gate, wide.row(token))) choice.open_tokens.push_back(token);
    if (!allowed && in_order) continue;
    if (!allowed) theirs = nearest_order(own, theirs);
    std::ranges::copy(theirs, own.begin());
    std::ranges::copy(allowed.value_or(theirs), weighted.begin() + token * gate.top_k);
  }
  choice.weights = gate_weights(gate, narrow, weighted).value.values;
  choice.bounds = weight_bounds(gate, wide, weighted, dtype);
  return choice;
}

/// Without ids to show the order of the slots, the order of the weights has to.
std::vector<Index> ordered_like(std::vector<float> seen, const Gate& gate, const ConstView& logits,
                                std::span<const Index> own) {
  std::ranges::replace_if(seen, [](float weight) { return std::isnan(weight); }, 0.0F);
  const Matrix<float> row = elementwise([](float logit) { return std::isnan(logit) ? 0 : logit; },
                                        load_matrix<float>(logits));
  const std::vector<Index> ours =
      ascending<float>(gate_weights(gate, row, {own.begin(), own.end()}).value.values);
  std::vector<Index> ids = ascending<Index>(ascending<float>(seen));
  for (Index& id : ids) id = own[ours[id]];
  return ids;
}

void add_ids_and_weights(Call& call, const Gate& gate, DType dtype, bool in_order) {
  const ConstView logits = read_logits(call);
  const Shape shape = {logits.rows(), gate.top_k};
  const std::optional<ConstView> ids = call.seen(0, "ids", DType::i64, shape);
  const std::optional<ConstView> weights = call.seen(0, "weights", dtype, shape);
  Choice choice = choose(
      gate, logits, dtype, in_order, ids.has_value(), [&](Index token, std::span<const Index> own) {
        if (ids) return load_integers(ids->row(token));
        if (!weights || in_order) return std::vector(own.begin(), own.end());
        return ordered_like(load(weights->row(token)), gate, logits.slice(token, 1), own);
      });
  call.output(0, "ids", {integer_tensor(DType::i64, shape, choice.ids)});
  Expected& bounded = call.output(
      0, "weights",
      {.tensor = float_tensor(dtype, shape, choice.weights), .bounds = std::move(choice.bounds)});
  for (const Index token : choice.open_tokens) bounded.leave_rows_open(token, 1);
}

Gate megatron_gate(Call& call, DType logit_dtype) {
  const bool is_sigmoid = call.choice("score_function", {"softmax", "sigmoid"}) == "sigmoid";
  const Score softmax = call.flag("pre_softmax", false) ? Score::softmax : Score::softmax_of_chosen;
  Gate gate = grouped_gate(call, is_sigmoid ? Score::sigmoid : softmax);
  if (gate.scale == 0) gate.scale = 1;
  gate.group_keys = gate.top_k / gate.top_groups;
  gate.renormalize = is_sigmoid && gate.top_k > 1;
  if (is_sigmoid && call.has("bias")) gate.bias = read_bias(call);
  if (gate.score == Score::softmax_of_chosen) gate.group_value_dtype = logit_dtype;
  return gate;
}

}  // namespace

void softmax_topk(Call& call) {
  const Named<DType> dtypes = {{"BF16", DType::bf16}, {"F16", DType::f16}, {"F32", DType::f32}};
  add_ids_and_weights(call,
                      {.top_k = read_count(call, "top_k"), .renormalize = call.flag("renormalize")},
                      dtypes.at(call.choice("weights_dtype", {"BF16", "F16", "F32"}, "F32")), true);
}

void deepseek_v3(Call& call) {
  read_logits(call);
  Gate gate = grouped_gate(call, Score::sigmoid);
  gate.renormalize = call.flag("renormalize");
  gate.bias = read_bias(call);
  gate.group_keys = 2;
  add_ids_and_weights(call, gate, DType::f32, false);
}

void deepseek_v2(Call& call) {
  Gate gate = grouped_gate(call, Score::softmax);
  gate.dropped_key_is_zero = true;
  add_ids_and_weights(call, gate, DType::f32, false);
}

void megatron_topk(Call& call) {
  const ConstView logits = read_logits(call);
  const Gate gate = megatron_gate(call, logits.dtype);
  const std::optional<ConstView> seen_map = call.seen(0, "map", DType::boolean, logits.shape);
  const std::optional<ConstView> marks =
      seen_map ? seen_map : call.seen(0, "probs", logits.dtype, logits.shape);
  const Choice choice = choose(gate, logits, logits.dtype, false, seen_map.has_value(),
                               [&](Index token, std::span<const Index>) {
                                 std::vector<Index> ids;
                                 const std::vector<float> row =
                                     marks ? load(marks->row(token)) : std::vector<float>();
                                 for (Index expert = 0; expert < std::ssize(row); ++expert) {
                                   if (row[expert] != 0) ids.push_back(expert);
                                 }
                                 return ids;
                               });
  const View map = call.outputs("map", DType::boolean, {"t", "E"})[0];
  std::vector<float> probs(logits.size());
  std::vector<Range> bounds(logits.size(), {0, 0});
  for (Index slot = 0; slot < std::ssize(choice.ids); ++slot) {
    if (choice.ids[slot] < 0) continue;
    const Index cell = slot / gate.top_k * logits.shape[1] + choice.ids[slot];
    map.data[cell] = std::byte{1};
    probs[cell] = choice.weights[slot];
    bounds[cell] = choice.bounds[slot];
  }
  Expected& bounded = call.output(
      0, "probs",
      {.tensor = float_tensor(logits.dtype, logits.shape, probs), .bounds = std::move(bounds)});
  for (const Index token : choice.open_tokens) bounded.leave_rows_open(token, 1);
}

}  // namespace tokenyard::reference::routing
