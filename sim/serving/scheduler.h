// One data-parallel rank's requests: which are admitted, and what each iteration does for them.
// Its work for an iteration does not grow with the requests that decode.
#pragma once

#include <deque>

#include "sim/serving/scheduler_rules.h"

namespace tokenyard::sim {

/// A request on one worker.
struct Job {
  Index id = 0;
  Seconds arrival;
  Index context = 0;    ///< Its prompt, and the tokens that it has been given.
  Index remaining = 0;  ///< The tokens that it has yet to be given.
  Index computed = 0;   ///< Those of the context that need no prefill.
  Index blocks = 0;     ///< That it holds, as of when it last joined or left the decodes.
  Index turn = 0;       ///< In the order of admission.
};

/// Why a request waits.
enum class Blocker : std::uint8_t { compute, running_limit, kv_cache };

struct SchedulerCounts {
  Index prefill_tokens = 0;
  Index recomputed_tokens = 0;  ///< Those of them that a preemption had thrown away.
  Index output_tokens = 0;
  Index preemptions = 0;
};

class Scheduler {
 public:
  /// What has become of requests. The caller empties the lists.
  struct News {
    std::vector<Job> admitted;   ///< Those that come with their cache, which may now be sent.
    std::vector<Index> started;  ///< Those that have a token now, and may have had one before.
    std::vector<Job> prefilled;  ///< By a prefill worker, which holds them until `release`.
    std::vector<Index> finished;
  };

  /// Both must outlive this.
  Scheduler(const SchedulerRules& rules, News& news);

  void enqueue(const Job& job) { waiting_.push_back(job); }
  /// Admits those at the head of the queue that need no prefill.
  void admit_prefilled();
  /// One of those, when its cache has arrived.
  void receive(const Job& job) { give_token(job); }
  void release(const Job& job);

  /// Starts a pipeline's micro-batch `lane`, with requests that came by `horizon`.
  void start_prefills(Index lane, Seconds horizon, RankBatch& batch);
  void start_decodes(Index lane, RankBatch& batch);
  void finish(Index lane);

  Index requests() const { return std::ssize(waiting_) + running_; }
  Index waiting() const { return std::ssize(waiting_); }
  Index used_blocks() const { return used_blocks_; }
  /// Of the request at the head of the queue.
  Blocker blocker() const { return blocker_; }
  const SchedulerCounts& counts() const { return counts_; }

 private:
  /// Its context and its remaining tokens are those at the clock's 0.
  struct Decode {
    Job job;
    bool operator<(const Decode& other) const {
      return std::tie(job.remaining, job.id) > std::tie(other.job.remaining, other.job.id);
    }
  };
  /// All decodes of a lane gain the same tokens in an iteration, so one clock counts for them all.
  struct Lane {
    std::vector<Decode> decodes;  ///< A heap, with the first to end on top.
    Index clock = 0;
    Index contexts = 0;            ///< Their sum, at the clock's 0.
    std::vector<Index> by_offset;  ///< How many of those leave each remainder in a block.
    double owed = 0.5;             ///< The part of a token that acceptance has not yet given.
    Index gain = 0;                ///< In the iteration that runs.
    std::vector<Job> last_chunks;  ///< Of prompts, in that iteration.
  };

  bool admit(Job& job);
  void give_token(Job job);
  void join(Lane& lane, Job job);
  Job leave(Lane& lane, const Decode& decode);
  Index& offset_count(Lane& lane, Index context) const;
  Index growth(Lane& lane) const;
  void preempt(Lane& lane);

  const SchedulerRules& rules_;
  News& news_;
  std::deque<Job> waiting_;
  std::optional<Job> chunked_;  ///< Admitted, with part of its prompt done.
  std::deque<Job> ready_;       ///< To decode, and in no lane yet.
  std::vector<Lane> lanes_;
  std::vector<Sequences> chunks_;
  Index running_ = 0;
  Index decoding_ = 0;
  Index turns_ = 0;
  Index used_blocks_ = 0;
  Blocker blocker_ = Blocker::compute;
  SchedulerCounts counts_;
};

}  // namespace tokenyard::sim
