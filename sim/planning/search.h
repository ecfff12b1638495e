// Judges the candidates of a search by its objective and its limits, and ranks them.
#pragma once

#include "sim/planning/ranking.h"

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
};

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
};

Ranking rank_candidates(const SearchGoals& goals, std::span<const CandidateResult> results);

/// With the sign that makes less better. Unset if the result lacks the metric.
std::optional<Metric> score_by(const Objective& objective, const CandidateResult& result);

}  // namespace tokenyard::sim
