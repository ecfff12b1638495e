#include "sim/planning/ranking.h"
#include "sim/planning/work.h"
#include "tests/support/support.h"

namespace tokenyard::test {
namespace {

TEST_CASE("ties do not chain: each is with the first of its place") {
  const std::vector<Figure> times = {{100, 0.1}, {109, 0.1}, {118, 0.1}, {129, 0.1}, {131, 0}};
  CHECK(places_of(times) == std::vector<Index>{1, 1, 3, 3, 5});
  const std::vector<Figure> rates = {{-110, 0.1}, {-101, 0.1}, {-99, 0.1}};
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
  std::vector<std::optional<Figure>> times = {{{30, 0.1}}, {{10, 0.1}}, {{40, 0.1}}, {{20, 0.1}},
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

TEST_CASE("every candidate is dealt once, with those that share its draws, and hands are even") {
  std::vector<Effort> efforts(201);
  for (int i = 0; i < 200; ++i) efforts[i] = {std::to_string(i % 3), Seconds{1}, Seconds{1}};
  for (const Index processes : {1, 4, 7}) {
    std::vector<int> dealt(efforts.size());
    for (const std::vector<Batch>& hand : deal(efforts, processes)) {
      Seconds time;
      for (const Batch& batch : hand) {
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

}  // namespace
}  // namespace tokenyard::test
