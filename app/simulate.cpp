#include "app/simulate.h"

#include "io/scenario_reader.h"

namespace tokenyard {

Simulation simulate(const std::string& scenario, const std::vector<std::string>& settings) {
  std::vector<std::string> warnings;
  Simulation simulation{read_scenario(scenario, settings, warnings), {}};
  simulation.result = simulate_layer(simulation.scenario);
  std::vector<std::string>& all = simulation.result.warnings;
  all.insert(all.begin(), warnings.begin(), warnings.end());
  return simulation;
}

}  // namespace tokenyard
