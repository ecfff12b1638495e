#include "oracle/case_generators.h"

#include <algorithm>

#include "core/random.h"
#include "reference/contracts/contract.h"
#include "reference/routing/draw.h"

namespace tokenyard::oracle {
namespace {

/// One rank's ids after they are drawn, for a recipe to change.
struct CaseBuilder {
  std::vector<Index>& ids;
  Index rank;
  Index handle;
  const TestCase& test_case;
  Random& random;

  void keep(Index tokens) const { ids.resize(tokens * test_case.top_k); }
  /// Each token takes distinct experts of one rank.
  void send_to(Index target) const {
    for (Index first = 0; first < std::ssize(ids); first += test_case.top_k) {
      const std::vector<Index> order = random.permutation(test_case.local_experts);
      for (Index k = 0; k < test_case.top_k; ++k)
        ids[first + k] = target * test_case.local_experts + order[k];
    }
  }
};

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

std::vector<Round> alternating(Index count, Index handles) {
  std::vector<Round> rounds(count);
  for (Index i = 0; i < count; ++i)
    rounds[i] = {i % handles, i % 4 == 3 ? Values::cancelling : Values::order_proof};
  return rounds;
}

struct CaseGenerator {
  std::string name;
  Index max_tokens = 8;
  Index hidden = 32;
  Index top_k = 4;
  reference::RoutingKind kind = reference::RoutingKind::uniform;
  void (*edit)(const CaseBuilder& own) = nullptr;
  std::vector<Round> rounds = {{0, Values::order_proof}, {0, Values::cancelling}};
  bool overlaps = false;
  Index burst = 1;
  bool is_general = false;  ///< It also suits the operations that do not route.
};

std::vector<CaseGenerator> default_recipes() {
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
      {.name = "repeated-ids", .edit = repeat_an_id},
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
       .rounds = {{0, order_proof}, {0, realistic}}},
  };
}

std::vector<CaseGenerator> long_recipes(const Variant& variant, Index ranks) {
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

void fit_hidden(TestCase& test_case) {
  TestCase tried = test_case;
  tried.hidden = 7168;  // Every library takes it, so what fails then is not the hidden size.
  if (violated_constraint(tried)) return;
  while (violated_constraint(test_case) && test_case.hidden < 8192) test_case.hidden += 8;
}

TestCase make_problem(const Variant& variant, const CaseGenerator& generator,
                      const SuiteSetting& setting, Random random) {
  TestCase test_case{variant.name,
                     generator.name,
                     random.bits() >> 16,
                     setting.ranks,
                     setting.ranks_per_node,
                     TestCase().local_experts,
                     generator.max_tokens,
                     generator.hidden,
                     generator.top_k,
                     {},
                     generator.rounds,
                     generator.overlaps,
                     variant.takes_bursts ? generator.burst : 1};
  fit_hidden(test_case);
  // Low-latency lists have room for every token of every rank, so wide rows get fewer tokens.
  if (generator.hidden < 256 && variant.name.find("/ll") != std::string::npos)
    test_case.max_tokens = std::min<Index>(test_case.max_tokens, setting.ranks > 4 ? 8 : 36);
  const reference::Placement placement =
      reference::place_in_blocks(test_case.experts(), test_case.ranks);
  for (Index handle = 0; handle <= std::ranges::max(generator.rounds, {}, &Round::handle).handle;
       ++handle) {
    reference::Routing routing =
        draw_routing({.kind = generator.kind, .exponent = 1.5, .seed = random.bits()}, placement,
                     test_case.top_k, std::vector(test_case.ranks, test_case.max_tokens));
    test_case.ids.emplace_back();
    for (Index rank = 0; rank < test_case.ranks; ++rank) {
      if (generator.edit != nullptr)
        generator.edit({routing.ranks[rank].ids, rank, handle, test_case, random});
      test_case.ids.back().push_back(std::move(routing.ranks[rank].ids));
    }
  }
  return test_case;
}

}  // namespace

std::vector<TestCase> cases_of(const Variant& variant, const SuiteSetting& setting) {
  std::vector<CaseGenerator> case_generators = default_recipes();
  if (setting.is_long)
    std::ranges::copy(long_recipes(variant, setting.ranks), std::back_inserter(case_generators));
  std::vector<TestCase> test_cases;
  for (Index i = 0; i < std::ssize(case_generators); ++i) {
    if (!variant.is_routed() && !case_generators[i].is_general) continue;
    if (!variant.takes_repeated_ids && case_generators[i].edit == repeat_an_id) continue;
    test_cases.push_back(make_problem(variant, case_generators[i], setting,
                                      {setting.seed, Purpose::cases, i, setting.ranks_per_node}));
  }
  return test_cases;
}

std::optional<std::string> violated_constraint(const TestCase& test_case) {
  const Variant variant = find_named(variants(), test_case.variant, "variant");
  if (variant.mode.empty()) return std::nullopt;
  reference::ExchangeShape shape{
      .ranks = test_case.ranks,
      .ranks_per_domain = test_case.ranks_per_node,
      .experts = test_case.experts(),
      .top_k = test_case.top_k,
      .hidden = test_case.hidden,
      .tokens_per_rank = test_case.max_tokens,
      .dispatch_dtype = variant.name.ends_with("/bytes") ? DType::u8 : DType::bf16};
  if (variant.mode == "deepep.normal") shape.ranks_per_domain = 8;
  const reference::Mode mode = find_named(reference::modes(), variant.mode, "mode");
  const std::vector<std::string> broken = mode.requirements(shape).broken();
  return broken.empty() ? std::nullopt : std::optional(broken[0]);
}

}  // namespace tokenyard::oracle
