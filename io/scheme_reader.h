// A scenario's gate and placement, which may name a user's code. docs/routing.md has the format.
#pragma once

#include "io/fields.h"
#include "io/source.h"
#include "sim/scenario.h"

namespace tokenyard {

/// How a front end that has Python finds a function. A path in a name starts from `folder`.
struct Code {
  template <class Function>
  using Load = std::function<Function(const std::string& name, const std::string& folder)>;

  Load<StartGate> gate = {};
  Load<PlaceExperts> placement = {};
  std::vector<std::string> given = {};  ///< Functions that the caller passed, which may always run.
  bool is_allowed = false;              ///< Whether one may be named as "file.py:function".
};

inline const std::vector<Choice<bool>> built_in_placements = {{"blocks", false}, {"eplb", true}};

// Each needs a scenario with its model and cluster. They throw InputError, and Unavailable for code
// that is allowed where there is no Python.

void read_gate(const Node& node, Scenario& scenario, const Code& code, Warnings& warnings);
/// But for `fitted_on`.
void read_placement(const Node& node, Scenario& scenario, const Code& code);

}  // namespace tokenyard
