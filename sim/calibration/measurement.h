// Rows of measured times, and their predictions by the steps that `simulate` takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/ops/collectives/collective.h"
#include "sim/step/layer.h"

namespace tokenyard::sim {

struct Measurement {
  enum class Table : std::uint8_t { exchange, collectives, experts };

  Table table = Table::exchange;
  std::string id;
  std::string source;
  std::string system;
  std::optional<Seconds> time;
  Scenario scenario;  ///< For a collective, only its cluster counts.
  LayerPart part = LayerPart::layer;
  Collective collective = {};
  Features features = {};
  /// The same for the rows of one run in a log. Empty for a table's.
  std::string series = {};
  /// The log leaves the rank count open, and has a series for each likely one.
  bool is_one_reading = false;

  const std::string& subject() const { return features.subjects.front(); }
};

std::string_view name_of(Measurement::Table table);

/// A row reduced to loads, ready to be timed under any constants.
struct Prediction {
  /// The ways that a collective may take, of which it takes the fastest; or draws of the routing.
  std::vector<LoadedSchedule> schedules;
  bool is_mean = false;
  Rates rates = {};  ///< Those of the row's own topology.

  Seconds time(const Rates& with) const;
};

/// On all cores.
std::vector<Prediction> predictions_for(const std::vector<Measurement>& rows);

}  // namespace tokenyard::sim
