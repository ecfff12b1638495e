#include "oracle/recipes.h"

#include <algorithm>

namespace tokenyard::oracle {
namespace {

void shorten(const CaseBuilder& own) { own.keep(1 + own.random.below(own.test_case.max_tokens)); }
void empty_even_ranks(const CaseBuilder& own) {
  own.keep(own.rank % 2 == 0 ? 0 : own.test_case.max_tokens);
}
void empty_all(const CaseBuilder& own) { own.keep(0); }
void one_token(const CaseBuilder& own) { own.keep(own.rank == own.test_case.ranks - 1 ? 1 : 0); }
void to_rank_0(const CaseBuilder& own) { own.send_to(0); }
void stay_home(const CaseBuilder& own) { own.send_to(own.rank); }
void shrink_later(const CaseBuilder& own) {
  own.keep(own.handle == 0 ? own.test_case.max_tokens : 1);
}

/// A third of the ids, and all of the first token's. Their weights stay.
void mask(const CaseBuilder& own) {
  for (Index slot = 0; slot < std::ssize(own.ids); ++slot) {
    if (slot < own.test_case.top_k || own.random.below(3) == 0) own.ids[slot] = -1;
  }
}

/// A low-latency list has room for `max_tokens` rows of each sender, and no more.
void repeat_an_id(const CaseBuilder& own) {
  for (Index first = 0; first < std::ssize(own.ids); first += 2 * own.test_case.top_k) {
    const Index other = first + 1 + own.random.below(own.test_case.top_k - 1);
    if (std::ranges::count(own.ids, own.ids[first]) < own.test_case.max_tokens)
      own.ids[other] = own.ids[first];
  }
}

/// Every token takes the last expert, which fills its list, and other experts beside it.
void hot_expert(const CaseBuilder& own) {
  const Index last = own.test_case.experts() - 1;
  for (auto first = own.ids.begin(); first != own.ids.end(); first += own.test_case.top_k) {
    if (std::count(first, first + own.test_case.top_k, last) == 0) *first = last;
  }
}

/// Rank 0 alone has work, all of it for itself, and the others only wait.
void one_busy_rank(const CaseBuilder& own) {
  own.send_to(0);
  if (own.rank > 0) std::ranges::fill(own.ids, -1);
}

/// The first rank has all the tokens that it may, and the others an odd number, up to half.
void one_long_batch(const CaseBuilder& own) {
  if (own.rank > 0) own.keep(own.random.below(own.test_case.max_tokens / 2) | 1);
}

/// All but one of the first rank's tokens take the last expert. The other ranks have a few.
void crowd(const CaseBuilder& own) {
  if (own.rank > 0) return own.keep(std::min<Index>(3, own.test_case.max_tokens));
  std::ranges::fill(own.ids, own.test_case.experts() - 1);
  own.ids[own.ids.size() / 2] = 0;
}

std::vector<Round> alternating(Index count, Index handles) {
  std::vector<Round> rounds(count);
  for (Index i = 0; i < count; ++i)
    rounds[i] = {i % handles, i % 4 == 3 ? Values::cancelling : Values::order_proof};
  return rounds;
}

}  // namespace

std::vector<Recipe> default_recipes(Index ranks) {
  using enum Values;
  return {
      {.name = "uniform", .is_general = true},
      {.name = "top-1", .hidden = 8, .top_k = 1, .is_general = true},
      {.name = "one-token", .edit = one_token},
      {.name = "every-rank", .top_k = 8, .kind = reference::RoutingKind::balanced},
      {.name = "skewed", .top_k = 3, .kind = reference::RoutingKind::zipf},
      {.name = "all-local", .edit = stay_home},
      {.name = "hot-expert", .edit = hot_expert},
      {.name = "one-receiver", .edit = to_rank_0, .burst = 4},
      {.name = "uneven-batches",
       .max_tokens = 12,
       .hidden = 24,
       .top_k = 3,
       .edit = shorten,
       .is_general = true},
      {.name = "empty-ranks", .edit = empty_even_ranks, .is_general = true},
      {.name = "no-tokens", .edit = empty_all},
      {.name = "masked-ids", .edit = mask, .is_general = true},
      {.name = "repeated-ids", .edit = repeat_an_id, .repeats_ids = true},
      {.name = "edge-values", .rounds = {{0, edges}, {0, edges}}, .is_general = true},
      // Past a warp, a chunk of 64 tokens, and on 4 ranks a block of 512 threads.
      {.name = "long-batch", .max_tokens = 132, .top_k = 2},
      {.name = "hidden-128", .max_tokens = 4, .hidden = 128},
      {.name = "hidden-264", .max_tokens = 4, .hidden = 264},
      {.name = "leftovers",
       .edit = shrink_later,
       .rounds = {{0, nans}, {1, realistic}, {0, order_proof}, {1, order_proof}}},
      {.name = "two-handles", .edit = shorten, .rounds = {{0}, {1}, {0}, {0}, {1}}},
      {.name = "three-layers", .rounds = alternating(3, 3), .overlaps = true},
      {.name = "many-rounds", .max_tokens = 4, .top_k = 2, .rounds = alternating(20, 5)},
      {.name = "gpt-oss",
       .max_tokens = 4,
       .hidden = 2880,
       .rounds = {{0, order_proof}, {0, realistic}}},
      {.name = "deepseek-v3",
       .max_tokens = 4,
       .hidden = 7168,
       .top_k = 8,
       .rounds = {{0, order_proof}, {0, realistic}},
       .is_general = true},
      {.name = "degenerate-values", .rounds = {{0, degenerate}}, .is_general = true},
      {.name = "odd-weights",
       .rounds = {{0, order_proof}, {0, realistic}},
       .options = {"odd-weights"}},
      // The extremes, in pairs.
      {.name = "one-expert-each",
       .max_tokens = 67,
       .top_k = 8,
       .is_extreme = true,
       .experts = ranks},
      {.name = "256-experts",
       .max_tokens = 33,
       .top_k = 8,
       .is_general = true,
       .is_extreme = true,
       .experts = 256},
      {.name = "many-experts",
       .max_tokens = 19,
       .top_k = 32,
       .edit = mask,
       .is_general = true,
       .is_extreme = true,
       .experts = 2090},
      {.name = "many-tokens",
       .max_tokens = 4132,
       .hidden = 16,
       .top_k = 2,
       .edit = one_long_batch,
       .rounds = {{0, order_proof}},
       .is_general = true,
       .is_extreme = true},
      // Counts that neither a byte nor 16 bits hold, of one sender for one expert.
      {.name = "crowded-expert",
       .max_tokens = 65'700,
       .hidden = 16,
       .top_k = 1,
       .edit = crowd,
       .rounds = {{0, order_proof}},
       .is_extreme = true,
       .experts = 2 * ranks},
      {.name = "wide-rows",
       .max_tokens = 2,
       .hidden = 18'432,
       .top_k = 2,
       .is_extreme = true,
       .experts = 2 * ranks},
      {.name = "hidden-1", .max_tokens = 5, .hidden = 1, .is_open_only = true},
      {.name = "hidden-1001",
       .max_tokens = 5,
       .hidden = 1001,
       .top_k = 6,
       .edit = shorten,
       .is_extreme = true,
       .intermediate = 7},
      // Over 2^24 elements on one rank, which FP32 cannot count.
      {.name = "large-batch",
       .max_tokens = divide_up(600, ranks),
       .hidden = 7168,
       .edit = to_rank_0,
       .rounds = {{0, order_proof}},
       .is_open_only = true},
      {.name = "wide-experts",
       .top_k = 2,
       .is_open_only = true,
       .experts = 2 * ranks,
       .intermediate = 2048},
      {.name = "strided", .is_open_only = true, .options = {"strided"}},
      {.name = "recomputed", .is_open_only = true, .options = {"recompute"}},
      {.name = "shuffled-experts", .is_open_only = true, .options = {"shuffled-experts"}},
      {.name = "uneven-experts", .is_open_only = true, .options = {"uneven-experts"}},
      {.name = "replicas", .is_open_only = true, .options = {"replicas"}},
      {.name = "400-rounds",
       .max_tokens = 2,
       .top_k = 2,
       .rounds = alternating(400, 5),
       .is_open_only = true},
  };
}

std::vector<Recipe> long_recipes(const Variant& variant, Index ranks) {
  constexpr Index hidden = 8192;
  const Index copies = variant.has_row_for_each_slot ? 8 : 1;
  const Index tokens = round_up(divide_up((Index{1} << 31) / hidden + 2, ranks * copies), 4);
  return {{.name = "3000-rounds", .max_tokens = 4, .top_k = 2, .rounds = alternating(3000, 5)},
          {.name = "one-busy-rank",
           .max_tokens = 64,
           .hidden = 7168,
           .top_k = 2,
           .edit = one_busy_rank,
           .rounds = alternating(40, 1),
           .burst = 25},
          {.name = "past-2g",
           .max_tokens = tokens,
           .hidden = hidden,
           .top_k = copies,
           .edit = to_rank_0,
           .rounds = {{0}}}};
}

}  // namespace tokenyard::oracle
