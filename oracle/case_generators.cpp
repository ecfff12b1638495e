#include "oracle/case_generators.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "oracle/recipes.h"
#include "reference/contracts/contract.h"

namespace tokenyard::oracle {
namespace {

void fit_hidden(TestCase& test_case) {
  if (!violated_constraint(test_case)) return;
  TestCase tried = test_case;
  tried.hidden = 7168;  // Every library takes it, so what fails then is not the hidden size.
  if (violated_constraint(tried)) return;
  while (violated_constraint(test_case) && test_case.hidden < 8192) test_case.hidden += 8;
}

bool has_lists(const Variant& variant) { return variant.name.find("/ll") != std::string::npos; }

/// Of the lists that hold a room for every token of every rank, or else of the rows themselves.
Index elements_of(const Variant& variant, const TestCase& test_case) {
  const Index rooms = has_lists(variant) ? test_case.experts() / 4 + 1 : test_case.top_k;
  return test_case.max_tokens * test_case.hidden * rooms;
}

/// Cuts each size to the most that the library takes, and the tokens to what is quick. False if it
/// takes no such case.
bool cut_to_limits(const Variant& variant, TestCase& test_case) {
  const TestCase wanted = test_case;
  test_case.local_experts = std::min<Index>(wanted.local_experts, 8);
  test_case.top_k = std::min({wanted.top_k, test_case.experts(), Index{2}});
  test_case.max_tokens = 4;
  fit_hidden(test_case);
  if (violated_constraint(test_case)) return false;
  for (const auto size : {&TestCase::local_experts, &TestCase::top_k, &TestCase::max_tokens}) {
    const Index step = size == &TestCase::max_tokens ? 4 : 1;
    const Index most =
        size == &TestCase::top_k ? std::min(wanted.top_k, test_case.experts()) : wanted.*size;
    Index taken = std::exchange(test_case.*size, most);
    if (!violated_constraint(test_case)) continue;
    for (Index refused = most; refused - taken > step;) {
      test_case.*size = round_up((taken + refused) / 2, step);
      (violated_constraint(test_case) ? refused : taken) = test_case.*size;
    }
    test_case.*size = taken;
  }
  constexpr Index most_elements = 2'200'000;
  const Index fewer =
      test_case.max_tokens * most_elements / elements_of(variant, test_case) / 4 * 4;
  if (!variant.is_open)
    test_case.max_tokens =
        std::clamp<Index>(fewer, std::min<Index>(4, test_case.max_tokens), test_case.max_tokens);
  return true;
}

/// Without its ids. Unset if the variant has no such case.
std::optional<TestCase> sized_case(const Variant& variant, const Recipe& recipe,
                                   const SuiteSetting& setting, std::uint64_t seed) {
  if ((!variant.is_routed() && !recipe.is_general) || (recipe.is_open_only && !variant.is_open) ||
      (recipe.repeats_ids && !variant.takes_repeated_ids) ||
      (recipe.is_extreme && !setting.has_extremes))
    return std::nullopt;
  TestCase test_case{
      variant.name,
      recipe.name,
      seed,
      setting.ranks,
      setting.ranks_per_node,
      recipe.experts > 0 ? divide_up(recipe.experts, setting.ranks) : TestCase().local_experts,
      recipe.max_tokens,
      recipe.hidden,
      recipe.top_k,
      {},
      recipe.rounds,
      recipe.overlaps,
      variant.takes_bursts ? recipe.burst : 1,
      recipe.intermediate,
      recipe.options};
  test_case.top_k = std::min(test_case.top_k, test_case.experts());
  if (recipe.is_extreme && !cut_to_limits(variant, test_case)) return std::nullopt;
  if (!test_case.has_own_shape()) fit_hidden(test_case);
  // Low-latency lists have room for every token of every rank, so wide rows get fewer tokens.
  if (recipe.hidden < 256 && recipe.experts == 0 && !recipe.is_extreme && has_lists(variant))
    test_case.max_tokens = std::min<Index>(test_case.max_tokens, setting.ranks > 4 ? 8 : 36);
  if (variant.fit != nullptr && !variant.fit(test_case, setting.stated)) return std::nullopt;
  return test_case;
}

void draw_ids(TestCase& test_case, const Recipe& recipe, Random& random) {
  const reference::Placement placement =
      reference::place_in_blocks(test_case.experts(), test_case.ranks);
  for (Index handle = 0; handle <= std::ranges::max(recipe.rounds, {}, &Round::handle).handle;
       ++handle) {
    reference::Routing routing =
        draw_routing({.kind = recipe.kind, .exponent = 1.5, .seed = random.bits()}, placement,
                     test_case.top_k, std::vector(test_case.ranks, test_case.max_tokens));
    test_case.ids.emplace_back();
    for (Index rank = 0; rank < test_case.ranks; ++rank) {
      if (recipe.edit != nullptr)
        recipe.edit({routing.ranks[rank].ids, rank, handle, test_case, random});
      // The recipes think in blocks.
      for (Index& id : routing.ranks[rank].ids) {
        if (id >= 0 && test_case.has("round-robin"))
          id = id % test_case.local_experts * test_case.ranks + id / test_case.local_experts;
      }
      test_case.ids.back().push_back(std::move(routing.ranks[rank].ids));
    }
  }
}

}  // namespace

std::vector<TestCase> cases_of(const Variant& variant, const SuiteSetting& setting) {
  std::vector<Recipe> recipes = default_recipes(setting.ranks);
  for (const OwnShape& own : setting.shapes) {
    recipes.push_back({.name = fmt::format("own-{}x{}-top-{}-of-{}", own.tokens, own.hidden,
                                           own.top_k, own.experts),
                       .max_tokens = own.tokens,
                       .hidden = own.hidden,
                       .top_k = own.top_k,
                       .rounds = {{0, Values::order_proof}, {0, Values::realistic}},
                       .is_general = true,
                       .experts = own.experts,
                       .intermediate = own.intermediate});
  }
  if (setting.is_long)
    std::ranges::copy(long_recipes(variant, setting.ranks), std::back_inserter(recipes));
  std::vector<TestCase> test_cases;
  for (const Recipe& recipe : recipes) {
    if (!setting.wants(recipe.name)) continue;
    // By its name, so that it is the same whatever else is run.
    const Index stream = std::accumulate(
        recipe.name.begin(), recipe.name.end(), Index{0},
        [](Index hash, char letter) { return (hash * 131 + letter) % 1'000'000'007; });
    Random random(setting.seed, Purpose::cases, stream, setting.ranks_per_node);
    std::optional<TestCase> test_case = sized_case(variant, recipe, setting, random.bits() >> 16);
    if (test_case) draw_ids(test_cases.emplace_back(std::move(*test_case)), recipe, random);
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
