// What `plan` chooses for itself. A choice is a setting, and is read as the user's own would be, so
// that `simulate` gives the same result again.
#pragma once

#include <fmt/format.h>

#include <variant>

#include "app/formats/scenario.h"
#include "sim/planning/search.h"

namespace tokenyard::app {

/// Values by their keys. An empty one leaves its key to the default.
using Choices = Named<std::string>;
/// Of which one is taken.
using Alternatives = std::vector<Choices>;

/// One for each value.
template <class Value>
Alternatives alternatives(const std::string& key, const std::vector<Value>& values) {
  Alternatives all(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) all[i][key] = fmt::to_string(values[i]);
  return all;
}

/// `over` wins.
Choices merged(const Choices& under, Choices over);
std::vector<std::string> settings_for(const Choices& choices);
std::vector<Index> powers_of_two(Index least, Index most);

/// Tries the alternatives of each axis in turn, and keeps any that adds half a percent of merit.
Choices climb(Choices start, const std::vector<Alternatives>& axes,
              const std::function<double(const Choices&)>& merit);

/// One point of the user's own lists, whose open keys are to be chosen.
struct OpenScenario {
  const ScenarioSource& source;
  Node document;  ///< With that point's settings made.
  const sim::SearchGoals& goals;
  /// Is told each further share of the work that is done.
  std::function<void(double)> progress = [](double /*share*/) {};
  bool tries_everything = false;  ///< Nothing is pruned by an estimate.
  std::shared_ptr<sim::StepCosts> steps = std::make_shared<sim::StepCosts>();

  /// Null unless the user has given that dotted key.
  const Node* find(std::string_view key) const;
  Node with(const Choices& choices) const;
};

/// Whether `serving` gives a load to meet, and not only its lengths.
bool has_demand(const Node& document);

struct Finalist {
  Choices choices;
  std::variant<std::string, sim::Simulation, sim::ServingResult> result;  ///< Or why none starts.
};

// The best few, each simulated in full; or else the closest. Each throws InputError for what is
// wrong whatever is chosen.

std::vector<Finalist> search_serving(const OpenScenario& open);
std::vector<Finalist> search_training(const OpenScenario& open);

}  // namespace tokenyard::app
