#include "reference/exchange/traffic.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "core/parallel.h"

namespace tokenyard::reference {

Traffic::Traffic(Placement placement, Index domain_size)
    : placement_(std::move(placement)),
      domain_size_(domain_size),
      tokens_(ranks()),
      slots_to_expert_(ranks() * placement_.experts()),
      tokens_to_rank_(ranks() * ranks()),
      tokens_to_domain_(ranks() * domains()),
      tally_(empty_tally()) {
  for (Index rank = 0; rank < ranks(); ++rank) domain_of_.push_back(rank / domain_size);
}

Traffic::Tally Traffic::empty_tally() const {
  using List = std::vector<Index>;
  return {List(placement_.experts()), List(ranks()), List(ranks()), List(domains())};
}

void Traffic::add(Index source, std::span<const Index> ids) { add(source, ids, tally_); }

void Traffic::add(Index source, std::span<const Index> ids, Tally& tally) {
  const Index token = ++tally.added;
  ++tokens_[source];
  std::int32_t* const to_expert = &slots_to_expert_[source * placement_.experts()];
  std::int32_t* const to_rank = &tokens_to_rank_[source * ranks()];
  std::int32_t* const to_domain = &tokens_to_domain_[source * std::ssize(tally.last_at_domain)];
  // Without branches, which random ids would defeat.
  for (const Index expert : ids) {
    if (expert < 0) continue;
    const Index rank = placement_.rank_of.at(expert);
    const Index domain = domain_of_[rank];
    const int is_new = static_cast<int>(std::exchange(tally.last_at_rank[rank], token) != token);
    ++to_expert[expert];
    ++tally.expert_loads[expert];
    to_rank[rank] += is_new;
    tally.rank_tokens[rank] += is_new;
    to_domain[domain] +=
        static_cast<int>(std::exchange(tally.last_at_domain[domain], token) != token);
  }
}

void Traffic::add_drawn(const RoutingRule& rule, const DrawToken& draw, Index top_k,
                        std::span<const Index> tokens_by_rank, bool in_order) {
  std::vector<Index> before(ranks() + 1);
  std::partial_sum(tokens_by_rank.begin(), tokens_by_rank.end(), before.begin() + 1);
  constexpr Index min_tokens = 1 << 14;
  const Index parts =
      in_order ? 1 : std::clamp<Index>(before.back() / min_tokens, 1, std::min<Index>(ranks(), 64));
  std::mutex mutex;
  for_each_index(parts, [&](Index part) {
    const DrawToken own = draw;
    Tally tally = empty_tally();
    std::vector<Index> ids(top_k);
    for (Index source = part * ranks() / parts; source < (part + 1) * ranks() / parts; ++source) {
      for (Index token = 0; token < tokens_by_rank[source]; ++token) {
        own(first_token(rule, source, before[source]) + token, ids);
        add(source, ids, tally);
      }
    }
    const std::scoped_lock lock(mutex);
    for (const auto list : {&Tally::expert_loads, &Tally::rank_tokens})
      std::ranges::transform(tally_.*list, tally.*list, (tally_.*list).begin(), std::plus{});
  });
}

void Traffic::scale(double factor) {
  for (Counts* counts : {&tokens_, &slots_to_expert_, &tokens_to_rank_, &tokens_to_domain_}) {
    // Carrying the remainder keeps the totals right.
    double owed = 0.5;
    for (std::int32_t& count : *counts) {
      owed += count * factor;
      count = static_cast<std::int32_t>(owed);
      owed -= count;
    }
  }
  const auto sum_columns = [](const Counts& table, std::vector<Index>& sums) {
    std::ranges::fill(sums, 0);
    for (std::size_t first = 0; first < table.size(); first += sums.size()) {
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += table[first + i];
    }
  };
  sum_columns(slots_to_expert_, tally_.expert_loads);
  sum_columns(tokens_to_rank_, tally_.rank_tokens);
}

std::vector<Index> Traffic::slots_from(Index source) const {
  std::vector<Index> slots(ranks());
  for (Index expert = 0; expert < placement_.experts(); ++expert) {
    slots[placement_.rank_of[expert]] += slots_to_expert(source, expert);
  }
  return slots;
}

std::vector<Index> Traffic::rank_loads() const {
  std::vector<Index> loads(ranks());
  for (Index expert = 0; expert < placement_.experts(); ++expert) {
    loads[placement_.rank_of[expert]] += tally_.expert_loads[expert];
  }
  return loads;
}

Traffic count_traffic(const Routing& routing, const Placement& placement, Index domain_size) {
  Traffic traffic(placement, domain_size);
  for (Index source = 0; source < placement.ranks; ++source) {
    const std::span ids = routing.ranks.at(source).ids;
    for (Index token = 0; token < routing.tokens(source); ++token) {
      traffic.add(source, ids.subspan(token * routing.top_k, routing.top_k));
    }
  }
  return traffic;
}

}  // namespace tokenyard::reference
