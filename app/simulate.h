// The commands that ask the simulator about scenarios.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "sim/simulation.h"

namespace tokenyard {

/// `scenario` is a path or a shipped name; `settings` are like "cluster.nodes=4". The warnings
/// start with those about the files.
Simulation simulate(const std::string& scenario, const std::vector<std::string>& settings);

struct Question {
  enum class Format : std::uint8_t { text, json, csv };

  std::string scenario;
  std::vector<std::string> settings = {};
  Format format = Format::text;
  std::string html = {};   ///< A file to write, or empty.
  std::string trace = {};  ///< Likewise.
};

// Each prints its result, and puts warnings on `log`.

void report_simulation(const Question& question, std::ostream& log);

/// Returns whether some candidate meets the limits.
bool report_plan(const Question& question, std::ostream& log);

/// Sets `others` beside the scenario, and also the scenario with `changes`, if there are any.
void report_comparison(const Question& question, const std::vector<std::string>& others,
                       const std::vector<std::string>& changes, std::ostream& log);

}  // namespace tokenyard
