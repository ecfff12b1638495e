#include "app/formats/scenario.h"
#include "sim/planning/ranking.h"
#include "sim/planning/search.h"
#include "sim/planning/work.h"
#include "tests/support/support.h"

namespace tokenyard::test::planning_test {
namespace {

TEST_CASE("ties do not chain: each is with the first of its place") {
  const std::vector<Metric> times = {{100, 0.1}, {109, 0.1}, {118, 0.1}, {129, 0.1}, {131, 0}};
  CHECK(places_of(times) == std::vector<Index>{1, 1, 3, 3, 5});
  const std::vector<Metric> rates = {{-110, 0.1}, {-101, 0.1}, {-99, 0.1}};
  CHECK(places_of(rates) == std::vector<Index>{1, 1, 3});
  CHECK(is_tie({8, 0}, {8, 0}));
}

TEST_CASE("the front has the points that none beats, and both of two equal ones") {
  const std::vector<std::pair<double, double>> points = {{1, 9}, {2, 9}, {2, 5}, {2, 5},
                                                         {3, 6}, {4, 1}, {4, 2}};
  CHECK(pareto_front(points) == std::vector<bool>{true, false, true, true, false, true, false});
}

TEST_CASE("a crossover lies between the neighbours at which the winner changes") {
  // Two rivals over sizes that are listed as 3rd, 1st, 4th and 2nd.
  const Grid grid{{2, 4}};
  const std::vector<Index> order = {1, 3, 0, 2};
  std::vector<std::optional<Metric>> times = {{{30, 0.1}}, {{10, 0.1}}, {{40, 0.1}}, {{20, 0.1}},
                                              {{26, 0.1}}, {{24, 0.1}}, {{27, 0.1}}, {{25, 0.1}}};
  const auto found = [&] {
    const std::vector<Crossover> all = crossovers_of(grid, 0, 1, order, times);
    REQUIRE(all.size() == 1);
    return std::tuple(all[0].before, all[0].after, all[0].is_clear, all[0].is_forced);
  };
  CHECK(found() == std::tuple(3, 4, true, false));
  times[4] = {29, 0.1};
  CHECK(found() == std::tuple(3, 4, false, false));
  times[0].reset();
  CHECK(found() == std::tuple(3, 4, true, true));
}

TEST_CASE(
    "every candidate is in one shard, with those that share its traffic, and shards are even") {
  std::vector<WorkEstimate> estimates(201);
  for (int i = 0; i < 200; ++i)
    estimates[i] = {TrafficSpec{.experts = i % 3}, Seconds{1}, Seconds{1}};
  for (const Index processes : {1, 4, 7}) {
    std::vector<int> dealt(estimates.size());
    for (const std::vector<CandidateGroup>& shard : partition(estimates, processes)) {
      Seconds time;
      for (const CandidateGroup& batch : shard) {
        time += batch.time;
        for (const Index i : batch.candidates) {
          ++dealt[i];
          CHECK(i % 3 == batch.candidates[0] % 3);
        }
      }
      CHECK(time.value < 1.4 * 200 / real(processes));
    }
    CHECK(std::ranges::count(dealt, 1) == 200);
    CHECK(dealt.back() == 0);
  }
}

TEST_CASE("candidates are ranked by the objective, and those that miss a limit by how far") {
  const auto timed = [](double time, double cost) {
    return CandidateResult{{{"time", {time, 0.1}}, {"cost", {cost, 0}}}};
  };
  const std::vector<CandidateResult> results = {{{}, {"a library's limit"}},
                                                timed(70, 1),
                                                timed(48, 2),
                                                {{}, {"memory"}, 1.5},
                                                timed(20, 3),
                                                timed(51, 1),
                                                timed(30, 4)};
  const Ranking ranking = rank_candidates({Objective{"cost"}, {{{"time"}, 50}}}, results);
  CHECK(ranking.rejected == std::vector<Index>{5, 1, 3, 0});
  CHECK(ranking.secondary.metric == "time");
  using Row = std::tuple<Index, bool, bool>;
  std::vector<Row> rows;
  rows.reserve(ranking.ranked.size());
  for (const Ranking::Entry& own : ranking.ranked)
    rows.emplace_back(own.candidate, own.is_pareto, own.is_sure);
  CHECK(rows == std::vector<Row>{{2, true, false}, {4, true, true}, {6, false, true}});
}

TEST_CASE("scenarios share their traffic unless it could differ") {
  const auto spec = [](const Words& settings) {
    Words warnings;
    return traffic_spec(read_scenario("deepseek-v3-decode", settings, warnings));
  };
  for (const char* same : {"exchange.protocol=pplx", "cluster.topology=h200", "model.hidden=4096"})
    CHECK(spec({same}) == spec({}));
  for (const char* other : {"workload.seed=2", "workload.routing=zipf", "workload.gate=top-k",
                            "placement=eplb", "cluster.topology.nvlink.domain=16",
                            "cluster.faults={gpu: 1, speed: 0}", "parallel.expert=8"})
    CHECK(spec({other}) != spec({}));
  CHECK(spec({"workload.gate={kind: loss-free, rate: 0.10001}"}) !=
        spec({"workload.gate={kind: loss-free, rate: 0.1}"}));
}

}  // namespace
}  // namespace tokenyard::test::planning_test
