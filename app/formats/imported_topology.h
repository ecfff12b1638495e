// From files that describe a cluster in part, a whole topology.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/files/document.h"
#include "app/files/lines.h"

namespace tokenyard::app {

struct Imported {
  struct Value {
    std::string key;  ///< "nic.per_node"
    std::string text;
    std::string reason;
    bool is_assumed = true;
  };
  std::vector<Value> values;  ///< `base` is first, and a section's keys are together.
  std::string source = {};    ///< The files' names.
  std::string base_folder = {};

  Node document() const;
  /// Warnings of the assumed values that are still in `topology`, which was built on `document`.
  Warnings assumptions_in(const Node& topology) const;
  /// With each value's reason as a comment.
  std::string yaml() const;
};

/// `base` names the topology that gives the GPU and whatever else the files do not. Without it a
/// preset is assumed. Throws InputError for a file of another kind, and for files that disagree.
Imported import_topology(const std::vector<TextFile>& files, const std::optional<Node>& base,
                         InputFiles& inputs);

}  // namespace tokenyard::app
