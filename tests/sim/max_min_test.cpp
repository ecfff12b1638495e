#include "sim/engine/max_min.h"

#include <cmath>
#include <sstream>

#include "core/random.h"
#include "tests/support/support.h"

namespace tokenyard::test::max_min_test {
namespace {

struct Transfer {
  double bytes;
  std::vector<ResourceId> path;
};

std::vector<double> solve(const std::vector<double>& links, const std::vector<Transfer>& transfers,
                          double step = 0) {
  FlowSet flows;
  for (const Transfer& transfer : transfers) flows.add({transfer.bytes}, transfer.path);
  std::vector<BytesPerSecond> capacities(links.size());
  for (std::size_t link = 0; link < links.size(); ++link) capacities[link] = {links[link]};
  std::vector<double> times;
  for (const Seconds time : max_min_finish_times(flows, capacities, step))
    times.push_back(time.value);
  return times;
}

double worst_error(const std::vector<double>& times, const std::vector<double>& right) {
  REQUIRE(times.size() == right.size());
  double worst = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    REQUIRE(std::isfinite(times[i] / right[i]));
    worst = std::max(worst, std::abs(times[i] / right[i] - 1));
  }
  return worst;
}

TEST_CASE("a lone flow moves at the rate of its slowest link") {
  CHECK(solve({10, 4, 7}, {{20, {0, 1, 2}}}) == std::vector<double>{5});
}

TEST_CASE("on one link, a flow ends after the sum of min(each size, its own) has passed") {
  CHECK(worst_error(solve({2}, {{6, {0}}, {1, {0}}, {3, {0}}, {3, {0}}}), {6.5, 2, 5, 5}) < 1e-12);
}

TEST_CASE("what a flow cannot use goes to the others") {
  // The first two get 1 each on the thin link, which leaves 9 of the wide one to the third.
  CHECK(worst_error(solve({2, 10}, {{4, {0}}, {4, {0, 1}}, {18, {1}}}), {4, 4, 2}) < 1e-12);
}

TEST_CASE("a flow's bottleneck moves when its rivals end") {
  // Rates 2, 2 and 3 until the first ends at 1. Then 2.5 each until the second ends at 3. Then 5.
  CHECK(worst_error(solve({4, 5}, {{2, {0}}, {7, {0, 1}}, {13, {1}}}), {1, 3, 4}) < 1e-12);
}

TEST_CASE("an even all-to-all takes one rank's bytes over one link's rate") {
  std::vector<Transfer> transfers;
  for (ResourceId from = 0; from < 16; ++from) {
    for (ResourceId to = 0; to < 16; ++to) {
      if (from != to) transfers.push_back({1e6, {from, 16 + to}});
    }
  }
  CHECK(worst_error(solve(std::vector(32, 50e9), transfers), std::vector(240, 15e6 / 50e9)) <
        1e-12);
}

TEST_CASE("a flow with no bytes or no links ends at once, and slows nobody") {
  CHECK(solve({2}, {{0, {0}}, {5, {}}, {4, {0}}}) == std::vector<double>{0, 0, 2});
}

/// Links 0 to 47 leave the ranks, 48 to 95 reach them, and the rest join leaves of 8.
std::vector<Transfer> skewed_all_to_all(Random& random, double exponent) {
  std::vector<Transfer> transfers;
  const std::vector<Index> places = random.permutation(48);
  for (ResourceId from = 0; from < 48; ++from) {
    for (ResourceId to = 0; to < 48; ++to) {
      const double bytes = 1e8 * (1 + random.unit()) * std::pow(1 + real(places[to]), -exponent);
      transfers.push_back({bytes, {from, 48 + to}});
      if (from / 8 != to / 8) transfers.back().path = {from, 96 + from / 8, 102 + to / 8, 48 + to};
    }
  }
  return transfers;
}

TEST_CASE("in steps, the last flow ends within 0.5% of the exact time, and each rank's within 5%") {
  for (int set = 0; set < 12; ++set) {
    CAPTURE(set);
    Random random(set, Purpose::cases);
    std::vector<double> links(96, 50e9);
    links.resize(108, 400e9 / (1 + set % 4));
    const std::vector<Transfer> transfers = skewed_all_to_all(random, 1.25 * (set % 3));
    const auto by_receiver = [&](double step) {
      const std::vector<double> times = solve(links, transfers, step);
      std::vector<double> ends(48);
      for (std::size_t i = 0; i < times.size(); ++i)
        ends[i % 48] = std::max(ends[i % 48], times[i]);
      return ends;
    };
    const std::vector<double> exact = by_receiver(0);
    const std::vector<double> stepped = by_receiver(default_step);
    CHECK(std::ranges::max(stepped) == near(std::ranges::max(exact), 0.005));
    CHECK(worst_error(stepped, exact) < 0.05);
    CHECK(worst_error(by_receiver(0.5), exact) > worst_error(stepped, exact));
  }
}

TEST_CASE("every flow of random sets ends when SimGrid says" *
          doctest::skip(sizeof SIMGRID_TIMES == 1)) {
  double worst = 0;
  for (int set = 0; set < 60; ++set) {
    CAPTURE(set);
    Random random(set, Purpose::cases);
    // Every other set has few distinct sizes and rates, and so many ties.
    const Index kinds = set % 2 == 0 ? 3 : 100000;
    std::ostringstream file;
    file.precision(17);
    std::vector<double> links(2 + random.below(40));
    for (double& link : links) {
      link = static_cast<double>(1 + random.below(kinds)) * 4e11 / static_cast<double>(kinds);
      file << link << ' ';
    }
    std::vector<Transfer> transfers(1 + random.below(400));
    for (Transfer& transfer : transfers) {
      const Index bytes = (1 + random.below(kinds)) * (100'000'000 / kinds);
      transfer.bytes = static_cast<double>(bytes);
      file << '\n' << bytes;
      const std::vector<Index> order = random.permutation(std::ssize(links));
      transfer.path.assign(order.begin(),
                           order.begin() + 1 + random.below(std::min<Index>(6, std::ssize(links))));
      for (const ResourceId link : transfer.path) file << ' ' << link;
    }

    const TempFolder folder;
    std::istringstream printed(run_command({SIMGRID_TIMES, folder.write("flows", file.str())}).out);
    std::vector<double> right;
    for (double end = 0; printed >> end;) right.push_back(end);
    worst = std::max(worst, worst_error(solve(links, transfers), right));
    REQUIRE(worst < 1e-6);
  }
  MESSAGE("largest relative difference from SimGrid: ", worst);
}

}  // namespace
}  // namespace tokenyard::test::max_min_test
