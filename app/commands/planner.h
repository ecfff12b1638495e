// The two kinds of search, and what they share.
#pragma once

#include <iosfwd>

#include "app/reports/plan.h"

namespace tokenyard::app {

/// Each throws InputError for what is wrong with the search itself.
class Planner {
 public:
  virtual ~Planner() = default;
  /// That process's part, for `finish`.
  virtual Json work(Index process, Index processes, std::ostream& log) = 0;
  virtual PlanResult finish(std::vector<Json> parts) = 0;
};

// `source` must outlive either.

/// Simulates each point of the user's lists as it is.
std::unique_ptr<Planner> grid_planner(const ScenarioSource& source, Search search);
/// Chooses the rest at each point.
std::unique_ptr<Planner> open_planner(const ScenarioSource& source, Search search);

bool is_about(const InputError& error, const std::string& setting);
void evaluate(const sim::Scenario& scenario, const sim::TrafficCache& traffic,
              const Warnings& warnings, PlanResult::Candidate& candidate);

/// A candidate's results, as they cross from one process to another.
Json packed(const PlanResult::Candidate& own);
void unpack(Json& fields, PlanResult::Candidate& own);

/// Puts the plan's layer or step through each mishap.
void add_risks(PlanResult& plan, const ScenarioSource& source, const Node& document);

}  // namespace tokenyard::app
