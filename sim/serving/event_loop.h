// Requests through pools of workers, event by event. It knows nothing of operators.
#pragma once

#include "sim/serving/scheduler.h"

namespace tokenyard::sim {

/// What one pipeline stage takes for those data-parallel ranks' batches.
using IterationTime = std::function<Seconds(std::span<const RankBatch>)>;

struct PoolModel {
  Index workers = 1;
  Index ranks = 1;  ///< Data-parallel ones in a worker, which wait for each other in every layer.
  SchedulerRules rules = {};
  IterationTime time = {};
  /// The iterations for which a busy worker leaves a new request unseen. A batch is made while the
  /// one before runs, and a server may look for requests less often than that.
  double lag = 0;
};

struct ServerModel {
  std::vector<PoolModel> pools;  ///< As a deployment's.
  /// From a client to the scheduler: the first part for one request at a time.
  Seconds intake = {};
  Seconds per_request = {};
  Seconds per_prompt_token = {};
  /// For how long a prompt's cache occupies its sender's and its receiver's links.
  std::function<Seconds(Index tokens)> transfer = [](Index /*tokens*/) { return Seconds{}; };
  Seconds handoff = {};  ///< What passes beside that, until the decode worker has it.
};

struct RequestTimes {
  Seconds sent;
  Seconds first_token;
  Seconds end;
};

/// A pool's state, or its integral over seconds.
struct PoolUse {
  double waiting = 0;  ///< Requests, as is the next.
  double running = 0;
  double cache = 0;  ///< The share of the blocks that is held.

  void add(const PoolUse& other, double times) {
    waiting += other.waiting * times;
    running += other.running * times;
    cache += other.cache * times;
  }
};

struct PoolRun {
  /// The iterations that have a prefill, or those that have none.
  struct Phase {
    Index iterations = 0;
    Seconds time;            ///< Of all workers' first stages.
    double most_tokens = 0;  ///< On one rank.
    /// Batches at even steps through the run, a few dozen at most.
    std::vector<std::vector<RankBatch>> samples;
  };

  Phase prefill;
  Phase decode;
  SchedulerCounts counts;
  Index blocks_left_held = 0;
  double peak_cache = 0;  ///< The most that any rank held of its blocks.
  PoolUse use;
  std::vector<PoolUse> by_period;
  std::array<double, 3> waiting_by_blocker = {};
};

struct Run {
  std::vector<Request> requests;
  std::vector<RequestTimes> times = {};
  std::vector<PoolRun> pools = {};
  Seconds duration = {};
  Seconds period = {};        ///< Of `by_period`. There are at most `max_periods`.
  Seconds transferring = {};  ///< Summed over requests, with the wait for the links.
  Seconds in_front_end = {};  ///< Likewise.
};

inline constexpr std::size_t max_periods = 256;

/// At most `clients` are in flight. Throws InputError if one could never fit the cache.
Run run_requests(const ServerModel& server, std::vector<Request> requests, Index clients);

}  // namespace tokenyard::sim
