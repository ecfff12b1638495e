#include "sim/serving/event_loop.h"

#include <algorithm>
#include <bit>
#include <queue>
#include <unordered_map>

#include "core/require.h"

namespace tokenyard::sim {
namespace {

constexpr double max_tokens_for_a_client = 1e9;

// While a batch keeps its requests, only their contexts grow, and its time is kept for so long.
constexpr double max_drift = 0.004;

bool is_near(const RankBatch& a, const RankBatch& b) {
  return a.prefill == b.prefill && a.decode.count == b.decode.count &&
         a.decode.new_tokens == b.decode.new_tokens &&
         std::abs(a.decode.cached_tokens - b.decode.cached_tokens) <=
             max_drift * (b.decode.cached_tokens + 4096);
}

/// Every other sample is dropped as the step between them doubles.
void sample(PoolRun::Phase& phase, const std::vector<RankBatch>& batch) {
  constexpr std::uint64_t most = 32;
  const auto seen = static_cast<std::uint64_t>(phase.iterations++);
  const std::uint64_t step = std::max<std::uint64_t>(2 * std::bit_floor(seen) / most, 1);
  if ((seen & (step - 1)) != 0) return;
  if (phase.samples.size() == most) {
    for (std::size_t i = 1; i < most / 2; ++i) phase.samples[i] = std::move(phase.samples[2 * i]);
    phase.samples.resize(most / 2);
  }
  phase.samples.push_back(batch);
}

struct Worker {
  std::size_t pool = 0;
  std::vector<Scheduler> ranks = {};
  std::vector<Seconds> stage_free = {};
  std::vector<bool> lane_is_busy = {};
  std::vector<Seconds> link_free = {};  ///< By rank.
  Index next_lane = 0;
  Seconds last_start = {};
  Seconds decode_time = {};           ///< Of the last iteration without a prefill.
  std::vector<RankBatch> timed = {};  ///< The last batch that was, and its time.
  Seconds time = {};
  /// As of `counted_until`.
  PoolUse state = {};
  std::array<double, 3> waiting_by_blocker = {};
  Seconds counted_until = {};
};

struct Place {
  std::size_t worker = 0;
  std::size_t rank = 0;
};

struct Event {
  enum class Kind : std::uint8_t { send, arrive, sent_cache, got_cache, end_iteration, wake };

  Seconds time;
  Kind kind;
  Index order;
  Place place;
  Index subject;  ///< A request, or a lane.

  /// Whatever happens at one instant is known before a worker is woken.
  bool operator<(const Event& other) const {
    return std::tie(time, kind, order) > std::tie(other.time, other.kind, other.order);
  }
};

class EventLoop {
 public:
  EventLoop(const ServerModel& server, std::vector<Request> requests, Index clients)
      : server_(server), run_{std::move(requests)}, idle_clients_(clients) {
    run_.times.resize(run_.requests.size());
    run_.pools.resize(server.pools.size());
    run_.period = {1e-3};
    for (std::size_t pool = 0; pool < server.pools.size(); ++pool) {
      const PoolModel& model = server.pools[pool];
      first_worker_.push_back(workers_.size());
      for (Index i = 0; i < model.workers; ++i) {
        Worker& worker = workers_.emplace_back(Worker{pool});
        for (Index rank = 0; rank < model.ranks; ++rank)
          worker.ranks.emplace_back(model.rules, news_);
        worker.stage_free.resize(model.rules.stages);
        worker.lane_is_busy.resize(model.rules.stages);
        worker.link_free.resize(model.ranks);
      }
    }
  }

  Run run() && {
    send();
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      now_ = event.time;
      handle(event);
    }
    if (finished_ < std::ssize(run_.requests))
      throw std::logic_error("requests were left unserved");
    for (Worker& worker : workers_) close(worker);
    return std::move(run_);
  }

 private:
  using Kind = Event::Kind;

  /// A request between the pools.
  struct Handoff {
    Place from;
    Job prefilled;
    Job admitted = {};
  };

  void at(Seconds time, Kind kind, Place place = {}, Index subject = 0) {
    events_.push({time, kind, order_++, place, subject});
  }
  Scheduler& rank_at(Place place) { return workers_[place.worker].ranks[place.rank]; }

  void handle(const Event& event) {
    Place place = event.place;
    switch (event.kind) {
      case Kind::send:
        is_send_due_ = false;
        return send();
      case Kind::arrive:
        return arrive(event.subject);
      case Kind::sent_cache:
        rank_at(place).release(handoffs_.at(event.subject).prefilled);
        break;
      case Kind::got_cache:
        rank_at(place).receive(handoffs_.extract(event.subject).mapped().admitted);
        pass_news(place);
        break;
      case Kind::end_iteration:
        workers_[place.worker].lane_is_busy[event.subject] = false;
        for (place.rank = 0; place.rank < workers_[place.worker].ranks.size(); ++place.rank) {
          rank_at(place).finish(event.subject);
          pass_news(place);
        }
        if (events_.empty() || events_.top().time > now_) return launch(place.worker);
        break;
      case Kind::wake:
        return launch(place.worker);
    }
    wake(place.worker);
  }

  void wake(std::size_t worker) {
    count(workers_[worker]);
    if (workers_[worker].stage_free[0] <= now_) at(now_, Kind::wake, {worker});
  }

  void send() {
    for (; idle_clients_ > 0 && sent_ < std::ssize(run_.requests); ++sent_, --idle_clients_) {
      const Request& request = run_.requests[sent_];
      if (request.arrival > now_) {
        if (!std::exchange(is_send_due_, true)) at(request.arrival, Kind::send);
        return;
      }
      run_.times[sent_] = {now_, {-1}, {}};
      intake_free_ = std::max(intake_free_, now_) + server_.intake;
      const Seconds arrival =
          intake_free_ + server_.per_request + server_.per_prompt_token * request.input_tokens;
      run_.in_front_end += arrival - now_;
      at(arrival, Kind::arrive, {}, sent_);
    }
  }

  /// Workers take turns.
  Place choose_rank(std::size_t pool) {
    const PoolModel& model = server_.pools[pool];
    const Index turn = turns_.at(pool)++;
    Place best{first_worker_[pool] + turn % model.workers,
               static_cast<std::size_t>(turn / model.workers % model.ranks)};
    const std::vector<Scheduler>& ranks = workers_[best.worker].ranks;
    for (std::size_t i = 1, rank = best.rank; !model.rules.is_round_robin && i < ranks.size();
         ++i) {
      if (++rank == ranks.size()) rank = 0;
      if (ranks[rank].requests() < ranks[best.rank].requests()) best.rank = rank;
    }
    return best;
  }

  /// A decode pool on its own is handed each request's cache at no cost.
  void arrive(Index id, std::size_t pool = 0) {
    const Request& request = run_.requests[id];
    const bool has_cache = server_.pools[pool].rules.role == Role::decode;
    const Place place = choose_rank(pool);
    rank_at(place).enqueue({id, now_, request.input_tokens, request.output_tokens,
                            has_cache ? request.input_tokens : request.cached_tokens});
    admit_prefilled(place);
    wake(place.worker);
  }

  void admit_prefilled(Place place) {
    rank_at(place).admit_prefilled();
    for (const Job& job : news_.admitted) {
      Handoff& handoff = handoffs_[job.id];
      handoff.admitted = job;
      if (server_.pools.size() == 1) {
        at(now_, Kind::got_cache, place, job.id);
        continue;
      }
      Seconds& out = workers_[handoff.from.worker].link_free[handoff.from.rank];
      Seconds& in = workers_[place.worker].link_free[place.rank];
      const Seconds time = server_.transfer(job.context);
      out = std::max(out, now_) + time;
      in = std::max(in, now_) + time;
      const Seconds end = std::max(in, out);
      run_.transferring += end + server_.handoff - now_;
      at(end, Kind::sent_cache, handoff.from, job.id);
      at(end + server_.handoff, Kind::got_cache, place, job.id);
    }
    news_.admitted.clear();
  }

  void pass_news(Place place) {
    for (const Job& job : std::exchange(news_.prefilled, {})) {
      if (server_.pools.size() > 1) {
        handoffs_[job.id] = {place, job};
        arrive(job.id, 1);
        continue;
      }
      rank_at(place).release(job);
      news_.started.push_back(job.id);
      news_.finished.push_back(job.id);
    }
    for (const Index id : news_.started) {
      if (Seconds& first = run_.times[id].first_token; first < Seconds{}) first = now_;
    }
    news_.started.clear();
    if (news_.finished.empty()) return;
    for (const Index id : news_.finished) run_.times[id].end = run_.duration = now_;
    idle_clients_ += std::ssize(news_.finished);
    finished_ += std::ssize(news_.finished);
    news_.finished.clear();
    admit_prefilled(place);
    send();
  }

  /// Fills `batch_`, and says if any rank has work.
  bool make_batch(Worker& worker, Index lane, Seconds horizon) {
    const SchedulerRules& rules = server_.pools[worker.pool].rules;
    batch_.assign(worker.ranks.size(), {});
    bool has_work = false;
    for (std::size_t rank = 0; rank < batch_.size(); ++rank) {
      Scheduler& scheduler = worker.ranks[rank];
      if (rules.mixes) scheduler.start_decodes(lane, batch_[rank]);
      scheduler.start_prefills(lane, horizon, batch_[rank]);
      has_work |= batch_[rank].tokens() > 0;
    }
    // SGLang's other ranks decode beside one that prefills, unless they speculate.
    if (rules.mixes || (has_work && rules.speculation.draft_tokens > 0)) return has_work;
    for (std::size_t rank = 0; rank < batch_.size(); ++rank) {
      if (batch_[rank].tokens() == 0) worker.ranks[rank].start_decodes(lane, batch_[rank]);
      has_work |= batch_[rank].tokens() > 0;
    }
    return has_work;
  }

  void launch(std::size_t number) {
    Worker& worker = workers_[number];
    const SchedulerRules& rules = server_.pools[worker.pool].rules;
    const double lag = server_.pools[worker.pool].lag;
    const Seconds horizon = now_ - (now_ - worker.last_start) * std::min(lag, 1.0) -
                            worker.decode_time * std::max(lag - 1, 0.0);
    for (Index tried = 0; tried < rules.stages && worker.stage_free[0] <= now_; ++tried) {
      const Index lane = worker.next_lane;
      worker.next_lane = lane + 1 == rules.stages ? 0 : lane + 1;
      if (worker.lane_is_busy[lane]) continue;
      // The second try also takes up a request that the first has preempted.
      if (make_batch(worker, lane, horizon) || make_batch(worker, lane, now_)) start(number, lane);
    }
    count(worker);
  }

  void start(std::size_t number, Index lane) {
    Worker& worker = workers_[number];
    if (!std::ranges::equal(batch_, worker.timed, is_near)) {
      worker.timed = batch_;
      worker.time = server_.pools[worker.pool].time(batch_);
    }
    Seconds end = now_;
    for (Seconds& free : worker.stage_free) end = free = std::max(free, end) + worker.time;
    worker.lane_is_busy[lane] = true;
    worker.last_start = now_;
    at(end, Kind::end_iteration, {number}, lane);
    if (worker.stage_free.size() > 1) at(worker.stage_free[0], Kind::wake, {number});

    const bool prefills =
        std::ranges::any_of(batch_, [](const RankBatch& rank) { return rank.prefill.count > 0; });
    PoolRun::Phase& phase =
        prefills ? run_.pools[worker.pool].prefill : run_.pools[worker.pool].decode;
    phase.time += worker.time;
    if (!prefills) worker.decode_time = worker.time;
    for (const RankBatch& rank : batch_)
      phase.most_tokens = std::max(phase.most_tokens, rank.tokens());
    sample(phase, batch_);
  }

  /// Halves the count of periods, as often as the run has outgrown them.
  void widen_periods() {
    for (; now_ > run_.period * max_periods; run_.period = run_.period * 2) {
      for (PoolRun& pool : run_.pools) {
        std::vector<PoolUse> wider(divide_up(std::ssize(pool.by_period), 2));
        for (std::size_t i = 0; i < pool.by_period.size(); ++i)
          wider[i / 2].add(pool.by_period[i], 1);
        pool.by_period = std::move(wider);
      }
    }
  }

  /// Adds the time since the worker last changed to its pool's integrals, and takes its new state.
  void count(Worker& worker) {
    PoolRun& pool = run_.pools[worker.pool];
    const double passed = (now_ - worker.counted_until).value;
    pool.use.add(worker.state, passed);
    for (std::size_t i = 0; i < worker.waiting_by_blocker.size(); ++i)
      pool.waiting_by_blocker[i] += worker.waiting_by_blocker[i] * passed;
    widen_periods();
    for (auto period = static_cast<std::size_t>(worker.counted_until / run_.period);
         worker.counted_until < now_; ++period) {
      const Seconds until = std::min(now_, run_.period * static_cast<double>(period + 1));
      if (period >= pool.by_period.size()) pool.by_period.resize(period + 1);
      pool.by_period[period].add(worker.state, (until - worker.counted_until).value);
      worker.counted_until = until;
    }

    const PoolModel& model = server_.pools[worker.pool];
    const double per_block = 1 / real(model.rules.blocks);
    worker.state = {};
    worker.waiting_by_blocker = {};
    for (const Scheduler& rank : worker.ranks) {
      const double held = real(rank.used_blocks()) * per_block;
      pool.peak_cache = std::max(pool.peak_cache, held);
      worker.state.add({real(rank.waiting()), real(rank.requests() - rank.waiting()), held}, 1);
      worker.waiting_by_blocker[static_cast<std::size_t>(rank.blocker())] += real(rank.waiting());
    }
    worker.state.cache /= real(model.workers * model.ranks);
  }

  void close(Worker& worker) {
    count(worker);
    PoolRun& pool = run_.pools[worker.pool];
    for (const Scheduler& rank : worker.ranks) {
      pool.blocks_left_held += rank.used_blocks();
      for (const auto count :
           {&SchedulerCounts::prefill_tokens, &SchedulerCounts::recomputed_tokens,
            &SchedulerCounts::output_tokens, &SchedulerCounts::preemptions})
        pool.counts.*count += rank.counts().*count;
    }
  }

  const ServerModel& server_;
  Run run_;
  Scheduler::News news_;
  std::vector<Worker> workers_;
  std::vector<std::size_t> first_worker_;
  std::array<Index, 2> turns_ = {};
  std::unordered_map<Index, Handoff> handoffs_;
  std::priority_queue<Event> events_;
  std::vector<RankBatch> batch_;
  Seconds now_;
  Seconds intake_free_;
  Index order_ = 0;
  Index idle_clients_;
  Index sent_ = 0;
  Index finished_ = 0;
  bool is_send_due_ = false;
};

void require_room(const SchedulerRules& rules, const std::vector<Request>& requests) {
  const auto tokens_of = [&](const Request& request) {
    return rules.final_tokens(request.input_tokens, request.output_tokens);
  };
  const auto longest = std::ranges::max_element(requests, {}, tokens_of);
  const Index tokens = tokens_of(*longest);
  require(rules.blocks_for(tokens, tokens) <= rules.blocks,
          "request {} has {} input and {} output tokens, and the KV cache of a rank in the {} pool "
          "holds {} tokens; give a worker more GPUs, or the cache a narrower kv_dtype",
          longest - requests.begin() + 1, longest->input_tokens, longest->output_tokens,
          name_of(rules.role),
          std::max<Index>(rules.blocks - rules.state_blocks(tokens), 0) * rules.block_tokens);
}

}  // namespace

Run run_requests(const ServerModel& server, std::vector<Request> requests, Index clients) {
  for (const PoolModel& pool : server.pools) require_room(pool.rules, requests);
  double tokens = 0;
  for (const Request& request : requests) tokens += request.output_tokens / real(clients);
  require(tokens <= max_tokens_for_a_client,
          "each client would be given {:.3g} tokens, and the limit is {:.3g}; set a smaller "
          "requests.count",
          tokens, max_tokens_for_a_client);
  return EventLoop(server, std::move(requests), clients).run();
}

}  // namespace tokenyard::sim
