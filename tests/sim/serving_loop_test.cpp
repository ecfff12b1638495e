// The event loop under made-up costs, against queueing theory and worked examples.
#include <cmath>

#include "core/random.h"
#include "sim/serving/arrivals.h"
#include "sim/serving/summary.h"
#include "tests/support/support.h"

namespace tokenyard::test::serving_loop_test {
namespace {

IterationTime constant(double seconds) {
  return [=](std::span<const RankBatch> /*ranks*/) { return Seconds{seconds}; };
}

ServerModel one_worker(const SchedulerRules& rules, Index ranks = 1) {
  return {{{1, ranks, rules, constant(1)}}};
}

Load lengths(double input, double output, double spread = 0) {
  Load load;
  std::tie(load.input_tokens, load.output_tokens, load.spread) = std::tuple(input, output, spread);
  return load;
}

TEST_CASE("one request at a time with a constant cost waits as in M/D/1") {
  for (const double use : {0.3, 0.7}) {
    Load load = lengths(100, 1);
    load.rate = use;
    const sim::Run run =
        run_requests(one_worker({.max_running = 1}), requests_of(load, 60'000, 1), 60'000);
    // Pollaczek and Khinchine's mean wait, and the service.
    CHECK(summary_of(run, {}).ttft.mean.value == near(use / (2 * (1 - use)) + 1, 0.02));
    CHECK(run.pools[0].prefill.time / run.duration == near(use, 0.02));
  }
}

TEST_CASE("a prompt takes its chunks, and an answer an iteration for each later token") {
  const sim::Run run = run_requests(one_worker({.max_batch_tokens = 100}), {{{}, 250, 5}}, 1);
  CHECK(run.times[0].first_token.value == 3);
  CHECK(run.times[0].end.value == 7);
  CHECK(summary_of(run, {}).tpot.value_or(Latency{}).mean.value == 1);

  SUBCASE("cached tokens take none") {
    const sim::Run cached =
        run_requests(one_worker({.max_batch_tokens = 100}), {{{}, 250, 5, 160}}, 1);
    CHECK(cached.times[0].first_token.value == 1);
  }
  SUBCASE("accepted drafts shorten the answer") {
    const sim::Run drafted =
        run_requests(one_worker({.speculation = {3, 2.5}}), {{{}, 50, 101}}, 1);
    CHECK(drafted.times[0].end.value == 1 + 40);
  }
}

TEST_CASE("an iteration is told of each sequence's new and cached tokens") {
  std::vector<RankBatch> seen;
  ServerModel server = one_worker({.max_batch_tokens = 100, .speculation = {1, 2}});
  server.pools[0].time = [&](std::span<const RankBatch> ranks) {
    seen.push_back(ranks[0]);
    return Seconds{1};
  };
  run_requests(server, {{{}, 150, 3}}, 1);
  REQUIRE(seen.size() == 3);
  CHECK(seen[0].prefill.new_tokens == near(100));
  CHECK(seen[1].prefill.new_tokens == near(50));
  CHECK(seen[1].prefill.cached_tokens == near(100));
  CHECK(seen[2].decode == Sequences{1, 2, 150});
}

TEST_CASE("a prefill stalls the decodes, unless the engine mixes the two") {
  const std::vector<sim::Request> requests = {{{}, 50, 10}, {{2.5}, 297, 1}};
  const auto end_of_first = [&](bool mixes) {
    return run_requests(one_worker({.max_batch_tokens = 100, .mixes = mixes}), requests, 2)
        .times[0]
        .end.value;
  };
  CHECK(end_of_first(true) == 10);
  CHECK(end_of_first(false) == 13);
}

TEST_CASE("a rank that only decodes waits for one that takes in a prompt") {
  ServerModel server = one_worker({.max_batch_tokens = 1000}, 2);
  server.pools[0].time = [](std::span<const RankBatch> ranks) {
    return Seconds{std::ranges::max(ranks, {}, &RankBatch::tokens).tokens()};
  };
  const sim::Run run = run_requests(server, {{{}, 20, 5}, {{20.5}, 500, 1}}, 2);
  CHECK(run.times[0].end.value == near(20 + 3 + 500));
}

TEST_CASE("a pipeline takes a prompt's chunks at once, and a token through all its stages") {
  const sim::Run run =
      run_requests(one_worker({.stages = 4, .max_batch_tokens = 100}), {{{}, 800, 3}}, 1);
  CHECK(run.times[0].first_token.value == 8 + 3);
  CHECK(run.times[0].end.value == 11 + 2 * 4);
}

TEST_CASE("caches queue for their sender's link, and the first token follows the cache") {
  ServerModel server{
      {{1, 1, {.role = Role::prefill}, constant(1)}, {2, 1, {.role = Role::decode}, constant(1)}}};
  server.transfer = [](Index tokens) { return Seconds{real(tokens) / 10}; };
  server.handoff = {0.5};
  const sim::Run run = run_requests(server, {{{}, 100, 2}, {{}, 100, 2}}, 2);
  CHECK(run.times[0].first_token.value == 1 + 10 + 0.5);
  CHECK(run.times[1].first_token.value == 1 + 20 + 0.5);
}

TEST_CASE("when the cache runs out, the last to be admitted is computed again") {
  // Each ends with 4 blocks, and there are 6. The 31st token of each would take a fourth.
  SchedulerRules rules{.preempts = true, .blocks = 6, .block_tokens = 10};
  const std::vector<sim::Request> requests = {{{}, 18, 22}, {{}, 18, 22}};
  const sim::Run run = run_requests(one_worker(rules), requests, 2);
  CHECK(run.pools[0].counts.preemptions == 1);
  CHECK(run.pools[0].counts.recomputed_tokens == 30);
  CHECK(run.times[1].first_token.value == 1);
  CHECK(run.times[0].end.value == 22);
  CHECK(run.times[1].end.value == 22 + 10);

  rules.preempts = false;
  CHECK(run_requests(one_worker(rules), requests, 2).times[1].first_token.value == 23);
}

TEST_CASE("a request that could never fit is refused") {
  CHECK(text(error_of([] {
          run_requests(one_worker({.blocks = 6, .block_tokens = 10}), {{{}, 10, 10}, {{}, 55, 6}},
                       1);
        })) == has("request 2 has 55 input and 6 output tokens, and the KV cache of a rank in the "
                   "aggregated pool holds 60 tokens"));
}

PoolModel random_pool(Role role, const Speculation& speculation, Random& random) {
  const auto between = [&](Index least, Index most) {
    return least + random.below(most - least + 1);
  };
  PoolModel pool{between(1, 3),
                 between(1, 3),
                 {.role = role,
                  .stages = between(1, 3),
                  .max_batch_tokens = between(60, 300),
                  .max_running = between(1, 12),
                  .mixes = between(0, 1) == 1,
                  .preempts = between(0, 1) == 1 && role != Role::prefill,
                  .is_round_robin = between(0, 1) == 1,
                  .speculation = speculation,
                  .blocks = between(42, 90),
                  .block_tokens = 8,
                  .state_blocks = [](Index tokens) { return std::min<Index>(tokens / 50, 2); }}};
  pool.time = [](std::span<const RankBatch> ranks) {
    return Seconds{0.01 + 1e-4 * std::ranges::max(ranks, {}, &RankBatch::tokens).tokens()};
  };
  pool.lag = 3 * random.unit();
  return pool;
}

TEST_CASE("any deployment conserves tokens and blocks, and keeps Little's law") {
  Index preemptions = 0;
  for (Index seed = 0; seed < 60; ++seed) {
    INFO(seed);
    Random random(seed, Purpose::cases);
    const Speculation speculation = seed % 3 == 0 ? Speculation{3, 2.3} : Speculation{};
    ServerModel server;
    for (const Role role :
         seed % 2 == 0 ? std::vector{Role::aggregated} : std::vector{Role::prefill, Role::decode})
      server.pools.push_back(random_pool(role, speculation, random));
    Load load = lengths(70, 80, 1);
    load.prefix_hit_rate = seed % 5 == 0 ? 0.5 : 0;
    if (seed % 4 < 2) load.rate = 20;
    const Index clients = 1 + random.below(80);
    const sim::Run run = run_requests(server, requests_of(load, 200, seed), clients);

    Index prompts = 0;
    Index answers = 0;
    double in_flight = 0;
    for (std::size_t id = 0; id < run.requests.size(); ++id) {
      prompts += run.requests[id].input_tokens - run.requests[id].cached_tokens;
      answers += run.requests[id].output_tokens;
      in_flight += (run.times[id].end - run.times[id].sent).value;
    }
    double counted = 0;
    for (const PoolRun& pool : run.pools) {
      prompts -= pool.counts.prefill_tokens - pool.counts.recomputed_tokens;
      answers -= pool.counts.output_tokens;
      preemptions += pool.counts.preemptions;
      counted += pool.use.waiting + pool.use.running;
      CHECK(pool.blocks_left_held == 0);
      CHECK(pool.peak_cache <= 1 + 1e-9);
    }
    CHECK(prompts == 0);
    CHECK(answers == 0);
    CHECK(in_flight <= real(clients) * run.duration.value * (1 + 1e-9));
    // A request that waits for a decode worker is still held by its prefill worker too.
    if (run.pools.size() == 1) CHECK(counted == near(in_flight));
    CHECK(counted >= in_flight * (1 - 1e-9));
  }
  CHECK(preemptions > 100);
}

TEST_CASE("drawn lengths keep their mean and their spread") {
  double sum = 0;
  std::int32_t least = 1000;
  std::int32_t most = 0;
  for (const sim::Request& request : requests_of(lengths(100.5, 1, 0.2), 20'000, 1)) {
    sum += request.input_tokens;
    least = std::min(least, request.input_tokens);
    most = std::max(most, request.input_tokens);
  }
  CHECK(sum / 20'000 == near(100.5, 0.003));
  CHECK(least == 80);
  CHECK(most == 121);
}

}  // namespace
}  // namespace tokenyard::test::serving_loop_test
