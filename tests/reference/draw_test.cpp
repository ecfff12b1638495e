#include "reference/routing/draw.h"

#include <cmath>
#include <numeric>
#include <set>

#include "reference/exchange/traffic.h"
#include "tests/support/support.h"

namespace tokenyard::test::draw_test {
namespace {

using enum RoutingKind;

Traffic draw_traffic(const RoutingRule& rule, const Placement& placement, Index top_k, Index tokens,
                     Index domain_size) {
  Traffic traffic(placement, domain_size);
  traffic.add_drawn(rule, token_drawer(rule, placement, top_k), top_k,
                    std::vector(placement.ranks, tokens));
  return traffic;
}

double total_to_ranks(const Traffic& traffic, Index source) {
  Index copies = 0;
  for (Index rank = 0; rank < traffic.ranks(); ++rank)
    copies += traffic.tokens_to_rank(source, rank);
  return static_cast<double>(copies);
}

TEST_CASE("every kind of routing gives a token distinct experts, and weights that add up to 1") {
  for (std::size_t kind = 0; kind < routing_kinds.size(); ++kind) {
    const RecordedLayer layer{
        0, {2, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1}, {0, 1, 2, 4, 5, 6, 0, 7, 8, 9, 10, 11}, 6};
    const RoutingRule rule{static_cast<RoutingKind>(kind),        4, 4, 2, 1,
                           std::make_shared<RecordedLayer>(layer)};
    const Routing routing =
        draw_routing(rule, place_in_blocks(12, 5), 6, std::vector<Index>(5, 50));
    for (const RankRouting& rank : routing.ranks) {
      for (Index first = 0; first < 300; first += 6) {
        const std::set<Index> ids(&rank.ids[first], &rank.ids[first] + 6);
        REQUIRE(ids.size() == 6);
        REQUIRE((*ids.begin() >= 0 && *ids.rbegin() < 12));
        REQUIRE(std::accumulate(&rank.weights[first], &rank.weights[first] + 6, 0.0) ==
                near(1, 1e-6));
      }
    }
  }
}

TEST_CASE("uniform routing reaches as many ranks as the hypergeometric law says") {
  double misses_a_rank = 1;
  for (int drawn = 0; drawn < 8; ++drawn) misses_a_rank *= (224.0 - drawn) / (256 - drawn);
  const Traffic traffic = draw_traffic({}, place_in_blocks(256, 8), 8, 20000, 8);
  CHECK(total_to_ranks(traffic, 3) / 20000 == near(8 * (1 - misses_a_rank), 0.005));
  for (const Index load : traffic.expert_loads()) REQUIRE(load == near(5000, 0.06));
}

TEST_CASE("recorded loads are the chances of a pick, also where one expert is in every token") {
  const std::vector<double> counts = {100, 60, 20, 10, 5, 5, 0, 0};
  const RoutingRule rule{.kind = loads,
                         .recorded = std::make_shared<RecordedLayer>(RecordedLayer{0, counts})};
  const std::vector<Index> drawn =
      draw_traffic(rule, place_in_blocks(8, 1), 2, 200000, 1).expert_loads();
  CHECK(drawn[0] == 200000);
  for (int expert = 1; expert < 6; ++expert)
    CHECK(drawn[expert] == near(2000 * counts[expert], 0.03));
  CHECK(drawn[6] + drawn[7] == 0);
  CHECK(text(error_of([&] { validate(rule, 8, 3); })) == has("not the loads of a top-3 model"));
}

TEST_CASE("recorded loads keep a token to the model's groups, and still have their chances") {
  const std::vector<double> counts = {9, 3, 4, 4, 2, 2, 1, 3, 1, 1, 1, 1, 3, 3, 1, 1};
  const RoutingRule rule{.kind = loads,
                         .groups = 4,
                         .top_groups = 2,
                         .recorded = std::make_shared<RecordedLayer>(RecordedLayer{0, counts})};
  const Placement groups = place_in_blocks(16, 4);
  const DrawToken draw = token_drawer(rule, groups, 4);
  std::vector<double> drawn(16);
  std::vector<Index> ids(4);
  std::size_t max_groups = 0;
  for (Index token = 0; token < 100000; ++token) {
    draw(token, ids);
    std::set<Index> reached;
    for (const Index id : ids) {
      ++drawn[id];
      reached.insert(id / 4);
    }
    max_groups = std::max(max_groups, reached.size());
  }
  CHECK(max_groups == 2);
  for (int expert = 0; expert < 16; ++expert)
    CHECK(drawn[expert] == near(10000 * counts[expert], 0.03));
}

TEST_CASE("a trace is replayed token by token, across the ranks") {
  const RecordedLayer layer{0, {2, 2, 1, 1}, {0, 1, 0, 2, 1, 3}, 2};
  const RoutingRule rule{.kind = trace, .recorded = std::make_shared<RecordedLayer>(layer)};
  const Routing routing = draw_routing(rule, place_in_blocks(4, 2), 2, std::vector<Index>{2, 1});
  std::vector<Index> ids;
  for (const RankRouting& rank : routing.ranks)
    ids.insert(ids.end(), rank.ids.begin(), rank.ids.end());
  const std::set<std::vector<Index>> rotations = {
      {0, 1, 0, 2, 1, 3}, {0, 2, 1, 3, 0, 1}, {1, 3, 0, 1, 0, 2}};
  CHECK(rotations.contains(ids));
}

TEST_CASE("balanced routing loads all experts alike, and spreads each token over the ranks") {
  for (const Index ranks : {4, 16}) {
    const Traffic traffic = draw_traffic({balanced}, place_in_blocks(64, ranks), 8, 32, 8);
    CHECK(traffic.expert_loads() == std::vector<Index>(64, ranks * 4));
    CHECK(total_to_ranks(traffic, 1) == 32 * std::min<Index>(ranks, 8));
  }
}

TEST_CASE("zipf gives the i-th most popular expert the weight i^-exponent, in a seeded order") {
  const auto loads = [](std::uint64_t seed, Index top_k) {
    return draw_traffic({.kind = zipf, .exponent = 2, .seed = seed}, place_in_blocks(3, 1), top_k,
                        200000, 1)
        .expert_loads();
  };
  const std::vector<double> p = {36.0 / 49, 9.0 / 49, 4.0 / 49};
  std::vector<Index> first = loads(1, 1);
  std::ranges::sort(first, std::greater());
  for (int i = 0; i < 3; ++i) CHECK(first[i] == near(200000 * p[i], 0.03));

  // A second pick is by weight among the rest.
  const double rarest = p[2] + p[0] * p[2] / (1 - p[0]) + p[1] * p[2] / (1 - p[1]);
  CHECK(std::ranges::min(loads(1, 2)) == near(200000 * rarest, 0.02));

  std::set<Index> favourites;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const std::vector<Index> by_expert = loads(seed, 1);
    favourites.insert(std::ranges::max_element(by_expert) - by_expert.begin());
  }
  CHECK(favourites.size() == 3);
}

TEST_CASE("group-limited routing keeps a token within its groups") {
  const Placement placement = place_in_blocks(256, 8);
  const Routing routing =
      draw_routing({group_limited, 1, 8, 4}, placement, 8, std::vector<Index>(8, 500));
  std::size_t most = 0;
  for (Index first = 0; first < 4000; first += 8) {
    std::set<Index> groups;
    for (Index k = 0; k < 8; ++k) groups.insert(routing.ranks[2].ids[first + k] / 32);
    most = std::max(most, groups.size());
  }
  CHECK(most == 4);
  for (const Index load : count_traffic(routing, placement, 8).rank_loads())
    CHECK(load == near(4000, 0.08));
}

TEST_CASE("power-law weights have the median that their density gives") {
  // With density w^-2 from 1 to 1024, half of the weights are below 2, and their mean is 6.94.
  std::vector<Index> loads =
      draw_traffic({.kind = power_law, .exponent = 2}, place_in_blocks(16384, 1), 1, 2000000, 1)
          .expert_loads();
  std::ranges::sort(loads);
  CHECK(loads[8192] == near(2 / 6.94 * 2000000 / 16384, 0.1));
}

TEST_CASE("traffic scaled up from a part of the tokens keeps its totals") {
  Traffic traffic = draw_traffic({}, place_in_blocks(64, 8), 4, 10, 8);
  traffic.scale(2.5);
  const std::vector<Index> loads = traffic.rank_loads();
  CHECK(std::accumulate(loads.begin(), loads.end(), Index{0}) == 8 * 25 * 4);
  CHECK(traffic.tokens(3) == 25);
}

TEST_CASE("counting while drawing, in parts, gives the traffic of the drawn routing") {
  const Placement placement = place_in_blocks(30, 6);
  for (const RoutingKind kind : {uniform, balanced, zipf, group_limited}) {
    const RoutingRule rule{.kind = kind, .groups = 3, .top_groups = 2, .seed = 7};
    const Traffic drawn = draw_traffic(rule, placement, 4, 11'001, 2);
    const Traffic counted = count_traffic(
        draw_routing(rule, placement, 4, std::vector<Index>(6, 11'001)), placement, 2);
    CHECK(drawn.expert_loads() == counted.expert_loads());
    CHECK(drawn.rank_tokens() == counted.rank_tokens());
    for (Index source = 0; source < 6; ++source) {
      CHECK(drawn.slots_from(source) == counted.slots_from(source));
      CHECK(drawn.tokens_to_domain(source, 1) == counted.tokens_to_domain(source, 1));
    }
  }
}

TEST_CASE("a rule that cannot fill a token's slots is refused") {
  CHECK(error_of([] { validate({}, 4, 5); }) == "a token cannot pick 5 of 4 experts");
  CHECK(text(error_of([] { validate({group_limited, 1, 3, 1}, 8, 1); })) == has("3 equal groups"));
  CHECK(text(error_of([] { validate({group_limited, 1, 4, 1}, 8, 3); })) == has("hold 2 experts"));
}

}  // namespace
}  // namespace tokenyard::test::draw_test
