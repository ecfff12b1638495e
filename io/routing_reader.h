#pragma once

#include <map>
#include <mutex>

#include "io/fields.h"
#include "io/source.h"
#include "sim/scenario.h"

namespace tokenyard {

/// Reads each file of loads once, for all the scenarios that name it, on any thread.
class LoadFiles {
 public:
  /// Throws InputError.
  Recording read(const Field& named, const Model& model, Warnings& warnings);

 private:
  struct File {
    Recording recording;
    Index listed = 0;  ///< Its experts, if they are fewer than the model's.
  };

  std::mutex mutex_;
  std::map<std::tuple<std::string, Index, Index>, File> files_;
};

/// Reads `workload.routing` into a scenario that has its model. Throws InputError.
void read_routing(const Node& node, Scenario& scenario, LoadFiles& files, Warnings& warnings);

/// Reads `placement.fitted_on` into one that has its routing too.
void read_fitted_loads(const Field& named, Scenario& scenario, LoadFiles& files,
                       Warnings& warnings);

}  // namespace tokenyard
