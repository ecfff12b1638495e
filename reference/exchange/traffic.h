#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/routing/draw.h"
#include "reference/routing/placement.h"

namespace tokenyard::reference {

/// What a plan would move, as counts. Tokens are counted apart from slots, because the copies that
/// a token saves by going once to a rank or a domain cannot be derived from expert counts.
class Traffic {
 public:
  /// A domain is `domain_size` consecutive ranks that reach each other without a NIC.
  Traffic(Placement placement, Index domain_size);

  /// Counts one token of `source`. A negative id selects nothing.
  void add(Index source, std::span<const Index> ids);

  /// Counts the tokens of `draw_routing` as they are drawn. Unless they must be drawn `in_order`,
  /// each thread takes a copy of `draw`.
  void add_drawn(const RoutingRule& rule, const DrawToken& draw, Index top_k,
                 std::span<const Index> tokens_by_rank, bool in_order = false);

  /// Multiplies every count, for traffic that was drawn from a part of the tokens.
  void scale(double factor);

  const Placement& placement() const { return placement_; }
  Index ranks() const { return placement_.ranks; }
  Index domain_size() const { return domain_size_; }
  Index domains() const { return divide_up(ranks(), domain_size_); }

  Index tokens(Index source) const { return tokens_[source]; }
  Index slots_to_expert(Index source, Index expert) const {
    return slots_to_expert_[source * placement_.experts() + expert];
  }
  Index tokens_to_rank(Index source, Index rank) const {
    return tokens_to_rank_[source * ranks() + rank];
  }
  Index tokens_to_domain(Index source, Index domain) const {
    return tokens_to_domain_[source * domains() + domain];
  }

  /// The slots that `source` sends to each rank.
  std::vector<Index> slots_from(Index source) const;
  /// The slots that each expert, or each rank, gets from all sources.
  const std::vector<Index>& expert_loads() const { return tally_.expert_loads; }
  std::vector<Index> rank_loads() const;
  /// The tokens that have an expert on each rank.
  const std::vector<Index>& rank_tokens() const { return tally_.rank_tokens; }

 private:
  // 32 bits hold what one rank sends, and halve tables that grow with the square of the ranks.
  using Counts = std::vector<std::int32_t>;

  /// All that two sources would both write to.
  struct Tally {
    std::vector<Index> expert_loads;
    std::vector<Index> rank_tokens;
    // The number of the last token counted for each rank and domain.
    std::vector<Index> last_at_rank;
    std::vector<Index> last_at_domain;
    Index added = 0;
  };

  Tally empty_tally() const;
  void add(Index source, std::span<const Index> ids, Tally& tally);

  Placement placement_;
  Index domain_size_;
  Counts tokens_;
  Counts slots_to_expert_;
  Counts tokens_to_rank_;
  Counts tokens_to_domain_;
  std::vector<Index> domain_of_;
  Tally tally_;
};

Traffic count_traffic(const Routing& routing, const Placement& placement, Index domain_size);

}  // namespace tokenyard::reference
