// Judges the candidates of a search by its objective and its limits, and ranks them.
#pragma once

#include "sim/planning/ranking.h"
#include "sim/planning/serving.h"

namespace tokenyard::sim {

struct Objective {
  std::string metric;
  bool wants_more = false;
  Location place = {};
};

struct MetricLimit {
  Objective objective;
  double value = 0;

  /// The factor by which it is missed: at most 1 if it is met.
  double miss(double actual) const {
    return actual == value ? 1 : objective.wants_more ? value / actual : actual / value;
  }
};

struct SearchGoals {
  std::optional<Objective> objective = {};
  std::vector<MetricLimit> limits = {};
};

struct CandidateResult {
  Metrics metrics = {};                      ///< Empty if it was not timed.
  std::vector<std::string> violations = {};  ///< Why it was not.
  double memory_over_capacity = 0;           ///< If it is memory alone that does not fit.
  std::string protocol = {};
  std::vector<std::string> unchecked = {};  ///< As in Feasibility.
  bool is_decode = false;
  std::vector<MetricLimit> limits = {};  ///< Its own, from a deployment's SLO.
};

CandidateResult candidate_of(const Simulation& simulation);
/// The SLO limits the median TTFT and the mean TPOT, as those are the figures that have a range.
CandidateResult candidate_of(const ServingResult& result);

/// The search's, and the result's own.
std::vector<MetricLimit> limits_on(const SearchGoals& goals, const CandidateResult& result);
/// The factor by which it misses them: at most 1 if it meets all.
double worst_miss(const SearchGoals& goals, const CandidateResult& result, bool at_the_bad_end);

/// What is not feasible is not timed, and has no simulation.
std::pair<CandidateResult, std::optional<Simulation>> evaluate_candidate(
    const Scenario& scenario, const TrafficCache& traffic);

bool meets(const SearchGoals& goals, const CandidateResult& result);

struct Ranking {
  struct Entry {
    Index candidate;
    Index place;
    bool is_pareto;
    bool is_sure;  ///< It meets the limits even at the bad end of its range.
  };

  Objective objective;  ///< The search's own, or else the usual one for such results.
  Objective secondary;  ///< What that is traded against.
  std::vector<Entry> ranked = {};
  std::vector<Index> rejected = {};  ///< The closest first.

  /// The place in `ranked` of the best that is sure, or else of the best.
  std::size_t recommended() const {
    const auto sure = std::ranges::find_if(ranked, &Entry::is_sure);
    return sure == ranked.end() ? 0 : sure - ranked.begin();
  }
};

Ranking rank_candidates(const SearchGoals& goals, std::span<const CandidateResult> results);

/// With the sign that makes less better. Unset if the result lacks the metric.
std::optional<Metric> score_by(const Objective& objective, const CandidateResult& result);

}  // namespace tokenyard::sim
