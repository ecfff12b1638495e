#include "sim/serving/load_run.h"

#include <algorithm>

namespace tokenyard::sim {
namespace {

/// A run that is made longer to reach a steady state stops at so many requests.
constexpr Index max_steady_requests = 400'000;

struct Saturation {
  double rate = 0;
  Seconds service;  ///< From a request's first token to its last.
};

/// As many as all ranks can run at once.
Index places_in(const Server& server, const std::vector<Request>& requests) {
  double input = 0;
  double output = 0;
  for (const Request& request : requests) {
    input += request.input_tokens / real(std::ssize(requests));
    output += request.output_tokens / real(std::ssize(requests));
  }
  Index places = 0;
  for (std::size_t i = 0; i < server.deployment().pools.size(); ++i) {
    const Pool& pool = server.deployment().pools[i];
    const SchedulerRules& rules = server.rules(i);
    const Index tokens = rules.final_tokens(std::llround(input), std::llround(output));
    const Index fit = pool.role == Role::prefill ? 2 * divide_up(rules.max_batch_tokens, tokens)
                                                 : rules.blocks / rules.blocks_for(tokens, tokens);
    places += pool.workers * pool.data_ranks() * std::clamp<Index>(fit, 1, rules.max_running);
  }
  return places;
}

/// Enough clients keep every place full. Lengths that are alike come in waves, so the rate is that
/// of a line fitted to the ends of several of them, while requests still come.
Saturation saturation_of(Server& server, const std::vector<Request>& sample) {
  constexpr Index rounds = 6;
  const Index clients =
      std::min(places_in(server, sample) * 5 / 4 + 1, max_steady_requests / rounds);
  std::vector<Request> requests(std::max<Index>(rounds * clients, 2000));
  // A prime step takes a trace's requests from all over it.
  for (std::size_t i = 0; i < requests.size(); ++i) {
    requests[i] = sample[i * 15'485'863 % sample.size()];
    requests[i].arrival = {};
  }
  const Run run = server.run(std::move(requests), clients);
  std::vector<double> ends;
  Seconds service;
  for (const RequestTimes& times : run.times) {
    ends.push_back(times.end.value);
    service += (times.end - times.first_token) / real(std::ssize(run.times));
  }
  std::ranges::sort(ends);
  const auto steady = std::span(ends).subspan(clients, ends.size() - 2 * clients);
  const double middle = real(std::ssize(steady) - 1) / 2;
  double squares = 0;
  double products = 0;
  for (Index i = 0; i < std::ssize(steady); ++i) {
    squares += (real(i) - middle) * (real(i) - middle);
    products += (real(i) - middle) * steady[i];
  }
  return {squares / products, service};
}

/// The server fills and drains in the time that it takes over a request, at most. What goes in
/// comes out, as far as it can.
LoadRun run_to_steady_state(Server& server) {
  const Load& load = server.deployment().requests;
  const Saturation most = saturation_of(server, server.requests(load, count_of(load)));
  const double rate = std::min(load.rate.value_or(0), most.rate);
  const Index count = std::clamp<Index>(std::llround(10 * rate * most.service.value),
                                        count_of(load), max_steady_requests);
  const Index warmup = load.warmup.value_or(count / 5);
  LoadRun result{server.run(server.requests(load, count), count), {}, load.rate, most.rate};
  RunSummary& summary = result.summary =
      summary_of(result.run, server.deployment().slo, warmup, (count - warmup) / 8);
  const double scale = rate / summary.requests_per_second;
  for (double* own : {&summary.requests_per_second, &summary.input_tokens_per_second,
                      &summary.output_tokens_per_second})
    *own *= scale;
  return result;
}

}  // namespace

LoadRun run_load(Server& server) {
  const Load& load = server.deployment().requests;
  if (load.is_poisson() && !load.count) return run_to_steady_state(server);
  const Index count = count_of(load);
  LoadRun result{server.run(server.requests(load, count), load.concurrency.value_or(count))};
  result.summary = summary_of(result.run, server.deployment().slo, load.warmup.value_or(0));
  const Seconds span = result.run.requests.back().arrival;
  if (load.concurrency || span == Seconds{}) return result;
  result.offered_rate = load.rate.value_or(real(count - 1) / span.value);
  result.max_rate = saturation_of(server, result.run.requests).rate;
  return result;
}

}  // namespace tokenyard::sim
