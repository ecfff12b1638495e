#include "sim/serving/scheduler.h"

#include <algorithm>
#include <utility>

namespace tokenyard::sim {

Scheduler::Scheduler(const SchedulerRules& rules, News& news)
    : rules_(rules), news_(news), lanes_(rules.stages) {
  for (Lane& lane : lanes_) lane.by_offset.resize(rules.block_tokens);
}

bool Scheduler::admit(Job& job) {
  const Index final = rules_.final_tokens(job.context, job.remaining);
  job.blocks = rules_.blocks_for(rules_.preempts ? job.context + 1 : final, final);
  // A block is kept for each decode, or the newcomer would be preempted at once.
  const Index kept = rules_.preempts ? running_ : 0;
  blocker_ = running_ == rules_.max_running                     ? Blocker::running_limit
             : used_blocks_ + job.blocks + kept > rules_.blocks ? Blocker::kv_cache
                                                                : Blocker::compute;
  if (blocker_ != Blocker::compute) return false;
  job.turn = turns_++;
  ++running_;
  used_blocks_ += job.blocks;
  return true;
}

void Scheduler::admit_prefilled() {
  while (!waiting_.empty() && waiting_.front().computed == waiting_.front().context &&
         admit(waiting_.front())) {
    news_.admitted.push_back(waiting_.front());
    waiting_.pop_front();
  }
}

void Scheduler::release(const Job& job) {
  --running_;
  used_blocks_ -= job.blocks;
}

/// The one that ends a prefill.
void Scheduler::give_token(Job job) {
  news_.started.push_back(job.id);
  ++counts_.output_tokens;
  ++job.context;
  if (--job.remaining > 0) {
    ++decoding_;
    ready_.push_back(job);
    return;
  }
  release(job);
  news_.finished.push_back(job.id);
}

void Scheduler::start_prefills(Index lane, Seconds horizon, RankBatch& batch) {
  if (!chunked_ && waiting_.empty()) return;
  chunks_.clear();
  for (Index budget = rules_.max_batch_tokens - std::llround(batch.tokens()); budget > 0;) {
    if (!chunked_) {
      if (waiting_.empty()) break;
      Job& next = waiting_.front();
      if (next.arrival > horizon || next.computed == next.context || !admit(next)) break;
      chunked_ = next;
      waiting_.pop_front();
    }
    const Index tokens = std::min(budget, chunked_->context - chunked_->computed);
    chunks_.push_back({1, real(tokens), real(chunked_->computed)});
    budget -= tokens;
    counts_.prefill_tokens += tokens;
    chunked_->computed += tokens;
    if (chunked_->computed < chunked_->context) break;
    lanes_[lane].last_chunks.push_back(*chunked_);
    chunked_.reset();
  }
  if (chunks_.empty()) return;
  if (batch.decode.count > 0) chunks_.push_back(batch.decode);
  batch = reduced(chunks_);
}

Index& Scheduler::offset_count(Lane& lane, Index context) const {
  return lane
      .by_offset[(context % rules_.block_tokens + rules_.block_tokens) % rules_.block_tokens];
}

void Scheduler::join(Lane& lane, Job job) {
  job.blocks -= rules_.preempts ? divide_up(job.context, rules_.block_tokens) : 0;
  job.context -= lane.clock;
  job.remaining += lane.clock;
  lane.contexts += job.context;
  ++offset_count(lane, job.context);
  lane.decodes.push_back({job});
  std::ranges::push_heap(lane.decodes, std::less<>());
}

/// The caller takes it out of the heap.
Job Scheduler::leave(Lane& lane, const Decode& decode) {
  Job job = decode.job;
  lane.contexts -= job.context;
  --offset_count(lane, job.context);
  job.context += lane.clock;
  job.remaining -= lane.clock;
  job.blocks += rules_.preempts ? divide_up(job.context, rules_.block_tokens) : 0;
  --decoding_;
  release(job);
  return job;
}

/// The blocks that the lane's next tokens open. Without preemption they were taken at admission.
Index Scheduler::growth(Lane& lane) const {
  Index blocks = 0;
  for (Index token = 0; rules_.preempts && token < lane.gain; ++token)
    blocks += offset_count(lane, -(lane.clock + token));
  return blocks;
}

/// As vLLM does: the last to be admitted loses its cache, and goes to the head of the queue.
void Scheduler::preempt(Lane& lane) {
  const auto last =
      std::ranges::max_element(lane.decodes, {}, [](const Decode& own) { return own.job.turn; });
  Job job = leave(lane, *last);
  lane.decodes.erase(last);
  std::ranges::make_heap(lane.decodes, std::less<>());
  job.computed = 0;
  waiting_.push_front(job);
  ++counts_.preemptions;
  counts_.recomputed_tokens += job.context;
}

void Scheduler::start_decodes(Index lane_number, RankBatch& batch) {
  Lane& lane = lanes_[lane_number];
  while (!ready_.empty() && std::ssize(lane.decodes) * rules_.stages < decoding_) {
    join(lane, ready_.front());
    ready_.pop_front();
  }
  if (lane.decodes.empty()) return;
  lane.owed += rules_.speculation.accept_length;
  lane.gain = static_cast<Index>(lane.owed);
  lane.owed -= real(lane.gain);
  while (used_blocks_ + growth(lane) > rules_.blocks) preempt(lane);
  used_blocks_ += growth(lane);
  if (lane.decodes.empty()) return;
  const double count = real(std::ssize(lane.decodes));
  batch.decode = {count, real(1 + rules_.speculation.draft_tokens),
                  real(lane.contexts) / count + real(lane.clock - 1)};
  batch.sampled = batch.decode.tokens();
}

void Scheduler::finish(Index lane_number) {
  Lane& lane = lanes_[lane_number];
  counts_.output_tokens += lane.gain * std::ssize(lane.decodes);
  lane.clock += std::exchange(lane.gain, 0);
  while (!lane.decodes.empty() && lane.decodes.front().job.remaining <= lane.clock) {
    std::ranges::pop_heap(lane.decodes, std::less<>());
    const Job job = leave(lane, lane.decodes.back());
    lane.decodes.pop_back();
    counts_.output_tokens += job.remaining;  // What was accepted past its end.
    news_.finished.push_back(job.id);
  }
  for (const Job& job : lane.last_chunks) {
    if (rules_.role == Role::prefill) {
      news_.prefilled.push_back(job);
    } else {
      give_token(job);
    }
  }
  lane.last_chunks.clear();
}

}  // namespace tokenyard::sim
