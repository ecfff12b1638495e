// What an engine's scheduler may do on one worker.
#pragma once

#include <functional>

#include "sim/config/deployment.h"

namespace tokenyard::sim {

/// All counts are for one data-parallel rank.
struct SchedulerRules {
  Role role = Role::aggregated;
  Index stages = 1;
  Index max_batch_tokens = 8192;
  Index max_running = 256;
  /// Decodes go on beside a prompt's chunk. Otherwise prefill comes first, and they wait.
  bool mixes = true;
  bool preempts = false;
  bool is_round_robin = false;  ///< Otherwise a request goes to its worker's emptiest rank.
  Speculation speculation = {};

  Index blocks = 1 << 30;
  Index block_tokens = 64;
  /// What a sequence of that final length holds beside its tokens' blocks: windows and states.
  std::function<Index(Index tokens)> state_blocks = [](Index /*tokens*/) { return 0; };

  /// For a request that has `held` tokens in the cache, and will have `final`.
  Index blocks_for(Index held, Index final) const {
    return divide_up(held, block_tokens) + state_blocks(final);
  }
  /// The tokens that a request will have in this worker's cache. Drafts need room too.
  Index final_tokens(Index input, Index output) const {
    return role == Role::prefill ? input : input + output + speculation.draft_tokens;
  }
};

/// Of one GPU, for the KV cache, if the pool runs so many tokens at once. Throws InputError if the
/// weights leave none.
Bytes kv_cache_room(const Pool& pool, const Speculation& speculation, Index batch_tokens);

/// The pool's, and the engine's where it gives none.
SchedulerRules rules_for(const Pool& pool, const Speculation& speculation);

/// Of all layers, those that the fullest pipeline stage holds.
double stage_share(const Pool& pool);
/// A draft model's, which is one of them.
double draft_share(const Model& model);

}  // namespace tokenyard::sim
