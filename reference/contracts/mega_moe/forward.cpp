// The fused layer. Where a capture has an intermediate, the steps after it start from that, so each
// is bounded by its own errors alone.
#include <cmath>
#include <map>

#include "core/require.h"
#include "reference/contracts/mega_moe/expert.h"
#include "reference/contracts/mega_moe/mega_moe.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference::mega_moe {
namespace {

/// Inside an expert the senders take turns, one row each.
Plan pool_plan(Call& call, const Routing& routing, Index local_experts) {
  std::vector<std::vector<Index>> turns;
  for (const RankRouting& own : routing.ranks) {
    std::map<Index, Index> taken;
    turns.emplace_back();
    for (const Index id : own.ids) turns.back().push_back(taken[id]++);
  }
  Layout layout = by_expert(by_rank(call.ranks(), local_experts), local_experts);
  layout.order_key = [&](const Slot& slot, const Target&) {
    return turns[slot.rank][slot.token * routing.top_k + slot.k];
  };
  return plan_rows(call, routing, layout);
}

/// FP8 or FP4 rows times their packed scales, as the tensor cores read them.
Matrix<float> unpack(ConstView codes, const ConstView& words) {
  const Index blocks = words.row_bytes();
  if (codes.dtype != DType::e4m3fn)
    codes = {codes.data, DType::e2m1, {codes.rows(), blocks * scale_block}};
  const ConstView scales{words.data, DType::ue8m0, {words.rows(), blocks}};
  return {codes.rows(), codes.row_size(), dequantize(codes, scales, scale_block)};
}

/// One expert's matrix in its first row order, from one whose rows went to `place_of`.
Matrix<float> untransformed(const ConstView& codes, const ConstView& words,
                            const std::function<Index(Index row)>& place_of) {
  Tensor plain_codes(codes.dtype, codes.shape);
  Tensor plain_words(words.dtype, words.shape);
  for (Index row = 0; row < codes.rows(); ++row) {
    std::ranges::copy(codes.row(place_of(row)).bytes(), plain_codes.view().row(row).data);
    std::ranges::copy(words.row(transposed_scale_row(place_of(row))).bytes(),
                      plain_words.view().row(row).data);
  }
  return unpack(plain_codes.view(), plain_words.view());
}

/// Steps 1 to 3 of the contract's page, on FP8 tokens and one expert's transformed first matrix.
Estimate activations(Matrix<float> tokens, std::span<const float> weights, const ConstView& codes,
                     const ConstView& words, Activation activation, bool needs_bounds) {
  const Matrix<float> matrix = untransformed(
      codes, words, [&](Index row) { return interleaved_row(row, codes.rows() / 2); });
  return activate(project(certain(std::move(tokens)), matrix, needs_bounds), weights, activation);
}

struct Requantized {
  Estimate estimate;  ///< Of value times scale.
  Tensor words;
};

Requantized requantized(const Estimate& exact, Build build) {
  const Tensor values =
      float_tensor(DType::f32, {exact.values.rows, exact.values.columns}, exact.values.values);
  const Quantized own = quantize(values.view(), requantizer(build));
  Tensor words = pack_scales(own.scales.view());
  Estimate stored{unpack(own.codes.view(), words.view()),
                  requantized_ranges(exact.ranges, requantizer(build))};
  return {std::move(stored), std::move(words)};
}

Activation read_activation(Call& call, Build build) {
  call.choice("activation", {"swiglu"}, "swiglu");
  const float limit =
      round_to(DType::bf16, static_cast<float>(call.number("activation_clamp", INFINITY)));
  require(limit >= 0, "activation_clamp must not be negative");
  const bool fast_math = call.flag("fast_math", true);
  return {limit, fast_math, fast_math || build == Build::sglang};
}

class Layer {
 public:
  explicit Layer(Call& call)
      : call_(call),
        config_(read_config(call)),
        shape_(config_.shape),
        activation_(read_activation(call, config_.build)) {
    const Index local = shape_.local_experts();
    const Index hidden = shape_.hidden;
    const Index width = shape_.intermediate;
    call.choice("w_dtype", {"fp4_e2m1"}, "fp4_e2m1");
    const std::vector<Index> recipe = {1, 1, scale_block};
    require(call.integers("recipe", recipe) == recipe, "the recipe must be [1, 1, 32]");
    require(hidden % 128 == 0 && width % 128 == 0,
            "the hidden and intermediate sizes must be multiples of 128, not {} and {}", hidden,
            width);
    warn_of_limits(call, requirements_of(config_));
    const DTypes bytes = {DType::u8, DType::i8};
    first_ = call.inputs("l1_w", bytes, {local, 2 * width, hidden / 2});
    first_scales_ = call.inputs("l1_sf", {DType::i32}, {local, 2 * width, hidden / 128});
    second_ = call.inputs("l2_w", bytes, {local, hidden, width / 2});
    second_scales_ = call.inputs("l2_sf", {DType::i32}, {local, hidden, width / 128});
    weights_ = call.inputs("topk_weights", {DType::f32}, {"t", shape_.top_k});
    call.inputs("topk_idx", {DType::i64}, {"t", shape_.top_k});
    plan_ = pool_plan(call, read_routing(call, "topk_idx", DType::i64, layout_of(config_).tokens),
                      local);
    tokens_ = call.inputs("x", {DType::e4m3fn}, {"t", hidden});
    token_scales_ = call.inputs("x_sf", {DType::i32}, {"t", hidden / 128});
  }

  void fill_pool() {
    send_rows(call_, plan_, "l1_acts", tokens_);
    send_rows(call_, plan_, "l1_acts_sf", token_scales_);
    call_.integer_outputs("src", DType::i32, {"n", 3}, [&](Index rank) {
      std::vector<Index> sources;
      plan_.for_each_row(rank, [&](Index, const Slot& slot) {
        sources.insert(sources.end(), {slot.rank, slot.token, slot.k});
      });
      return sources;
    });
    for (Index rank = 0; rank < call_.ranks(); ++rank) {
      follow_outputs(call_, plan_, rank, {"src", "l1_acts", "l1_acts_sf"}, &Slot::rank);
    }
    const Views before = call_.has("recv_stats")
                             ? call_.inputs("recv_stats", {DType::i32}, {shape_.local_experts()})
                             : Views();
    call_.integer_outputs("recv_stats", DType::i32, {shape_.local_experts()}, [&](Index rank) {
      std::vector<Index> counts = segment_rows(plan_, rank);
      if (!before.empty())
        std::ranges::transform(counts, load_integers(before[rank]), counts.begin(), std::plus{});
      return counts;
    });
  }

  void run_experts() {
    call_.outputs("l2_acts", DType::e4m3fn, {"n", shape_.intermediate});
    call_.outputs("l2_acts_sf", DType::i32, {"n", shape_.intermediate / 128});
    call_.outputs("slots", DType::bf16, {config_.slots(), "t", shape_.hidden});
    for (const char* name : {"l2_acts", "slots"}) {
      call_.amend(
          name, [](Expected& output, Index) { output.bounds.resize(output.tensor.view().size()); });
    }
    for (Index rank = 0; rank < call_.ranks(); ++rank) {
      for (Index expert = 0; expert < shape_.local_experts(); ++expert) {
        const Segment rows = plan_.ranks[rank].segments[expert];
        if (rows.rows == 0) continue;
        run_expert(rank, expert, rows);
      }
    }
  }

  /// Each rank runs them on its own tokens, with a weight of 1. Their matrices are FP8.
  void run_shared_experts() {
    const Index hidden = shape_.hidden;
    const Index width = config_.shared_experts * shape_.intermediate;
    if (width == 0) return;
    const Views first = call_.inputs("shared_l1_w", {DType::e4m3fn}, {2 * width, hidden});
    const Views first_scales =
        call_.inputs("shared_l1_sf", {DType::i32}, {2 * width, hidden / 128});
    const Views second = call_.inputs("shared_l2_w", {DType::e4m3fn}, {hidden, width});
    const Views second_scales = call_.inputs("shared_l2_sf", {DType::i32}, {hidden, width / 128});
    for (Index rank = 0; rank < call_.ranks(); ++rank) {
      if (plan_.tokens(rank) == 0) continue;
      const Estimate exact = activations(unpack(tokens_[rank], token_scales_[rank]),
                                         std::vector(plan_.tokens(rank), 1.0F), first[rank],
                                         first_scales[rank], activation_, needs_bounds_);
      const Estimate results =
          project(requantized(exact, config_.build).estimate,
                  untransformed(second[rank], second_scales[rank], std::identity{}), needs_bounds_);
      for (Index token = 0; token < plan_.tokens(rank); ++token)
        return_row(results, token, {rank, token, shape_.top_k});
    }
  }

  /// The sum only rises with its terms, so its bounds are the sums of theirs.
  void reduce() {
    const std::vector<View> sums = call_.outputs("y", DType::bf16, {"t", shape_.hidden});
    call_.amend("y", [&](Expected& y, Index rank) {
      const Expected& slots = call_.expected(rank, "slots");
      const std::optional<ConstView> seen =
          call_.seen(rank, "slots", DType::bf16, slots.tensor.shape());
      y.any_nan = true;
      store(sum_slots(rank, seen.value_or(slots.tensor.view())), sums[rank]);
      if (seen) return;
      const auto sum_ends = [&](float Range::* end) {
        Tensor ends(DType::f32, slots.tensor.shape());
        std::ranges::transform(slots.bounds, ends.view().as<float>().begin(), end);
        return sum_slots(rank, ends.view());
      };
      std::ranges::transform(sum_ends(&Range::low), sum_ends(&Range::high),
                             std::back_inserter(y.bounds), between);
      // A sum starts from +0, so it never comes out as -0.
      for (Range& range : y.bounds) {
        if (range.low == 0) range.low = 0;
      }
      y.terms = std::move(terms_[rank]);
    });
  }

 private:
  ConstView rows_of(Index rank, std::string_view name, Segment rows) const {
    return call_.expected(rank, name).tensor.view().slice(rows.start, rows.rows);
  }

  void run_expert(Index rank, Index expert, Segment rows) {
    std::vector<Slot> slots;
    std::vector<float> weights;
    for (Index row = rows.start; row < rows.start + rows.rows; ++row) {
      const Slot& slot = slots.emplace_back(plan_.ranks[rank].sources[row].value_or(Slot{}));
      weights.push_back(weights_[slot.rank].as<float>()[plan_.cell(slot)]);
    }
    const Estimate exact = activations(
        unpack(rows_of(rank, "l1_acts", rows), rows_of(rank, "l1_acts_sf", rows)), weights,
        first_[rank].row(expert), first_scales_[rank].row(expert), activation_, needs_bounds_);
    const Estimate results = project(
        store_activations(rank, rows, requantized(exact, config_.build)),
        untransformed(second_[rank].row(expert), second_scales_[rank].row(expert), std::identity{}),
        needs_bounds_);
    for (Index i = 0; i < rows.rows; ++i) return_row(results, i, slots[i]);
  }

  /// Fills these rows of `l2_acts` and its scales, and returns what the second matmul starts from.
  /// The rule is on value times scale, so the codes are bounded under the capture's own scales.
  Estimate store_activations(Index rank, Segment rows, const Requantized& own) {
    Expected& codes = call_.expected(rank, "l2_acts");
    Expected& scales = call_.expected(rank, "l2_acts_sf");
    const auto seen_codes = call_.seen(rank, "l2_acts", DType::e4m3fn, codes.tensor.shape());
    const auto seen_scales = call_.seen(rank, "l2_acts_sf", DType::i32, scales.tensor.shape());
    const auto& [scaled, ranges] = own.estimate;
    const bool is_seen = seen_codes && seen_scales;
    const ConstView words = is_seen ? seen_scales->slice(rows.start, rows.rows) : own.words.view();
    std::ranges::copy(words.bytes(), scales.tensor.view().row(rows.start).data);

    const Index first = rows.start * shape_.intermediate;
    for (Index i = 0; i < std::ssize(ranges.values); ++i) {
      const double scale = decode(DType::ue8m0, words.as<std::uint8_t>()[i / scale_block]);
      const auto value = static_cast<float>(scaled.values[i] / scale);
      codes.tensor.view().as<std::uint8_t>()[first + i] =
          encode(DType::e4m3fn, value, Overflow::saturate);
      codes.bounds[first + i] = under_scale(ranges.values[i], scale);
    }
    if (!is_seen) return own.estimate;
    return certain(unpack(seen_codes->slice(rows.start, rows.rows), words));
  }

  /// The codes whose value times `scale` is in the range. There may be none.
  static Range under_scale(Range range, double scale) {
    if (!range.is_bounded()) return {};
    if (std::isnan(scale)) return {1, -1};
    return between(std::clamp(range.low / scale, -512.0, 512.0),
                   std::clamp(range.high / scale, -512.0, 512.0));
  }

  void return_row(const Estimate& results, Index i, const Slot& slot) {
    Expected& slots = call_.expected(slot.rank, "slots");
    store(results.values.row(i), slots.tensor.view().row(slot.k).row(slot.token));
    const Index row = slot.k * plan_.tokens(slot.rank) + slot.token;
    std::ranges::copy(results.ranges.row(i), slots.bounds.begin() + row * shape_.hidden);
    terms_[slot.rank].resize(plan_.tokens(slot.rank));
    terms_[slot.rank][slot.token].push_back(
        term_of(slot.k == shape_.top_k ? "the shared expert" : fmt::format("slot {}", slot.k),
                results.ranges.row(i), 1));
  }

  /// [t, H] from [K, t, H]: the shared experts' slot, then those that are not masked, in order.
  std::vector<float> sum_slots(Index rank, const ConstView& slots) const {
    std::vector<Sum> sums(plan_.tokens(rank), {.rounds_to = DType::bf16});
    for (Index token = 0; config_.shared_experts > 0 && token < std::ssize(sums); ++token)
      sums[token].terms.push_back({slots.row(shape_.top_k).row(token)});
    plan_.for_each_slot(rank, [&](const Slot& slot, const Place&) {
      sums[slot.token].terms.push_back({slots.row(slot.k).row(slot.token)});
    });
    std::vector<float> values;
    for (const Sum& sum : sums)
      std::ranges::copy(evaluate(sum, shape_.hidden), std::back_inserter(values));
    return values;
  }

  Call& call_;
  Config config_;
  ExchangeShape shape_;
  Activation activation_;
  bool needs_bounds_ = call_.eval_options().needs_bounds;
  Views tokens_;
  Views token_scales_;
  Views first_;
  Views first_scales_;
  Views second_;
  Views second_scales_;
  Views weights_;
  Plan plan_;
  std::vector<std::vector<std::vector<Term>>> terms_{static_cast<std::size_t>(call_.ranks())};
};

}  // namespace

void forward(Call& call) {
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const bool has_codes = call.was_returned(rank, "l2_acts");
    require(
        has_codes == call.was_returned(rank, "l2_acts_sf") &&
            (!has_codes || call.was_returned(rank, "src")),
        R"(rank {}: the outputs "l2_acts" and "l2_acts_sf" can be read only together, and with "src")",
        rank);
  }
  Layer layer(call);
  layer.fill_pool();
  layer.run_experts();
  layer.run_shared_experts();
  layer.reduce();
}

}  // namespace tokenyard::reference::mega_moe
