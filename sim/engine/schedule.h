// What has to happen, in amounts alone. Rates and delays come in when a schedule is timed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/index.h"
#include "core/units.h"
#include "sim/fabric/resource.h"

namespace tokenyard {

/// Equal messages from one rank to another, or to itself. They are read from the source's HBM and
/// written to the target's. 32 bits each, as a schedule may have a flow for every pair of ranks.
struct Flow {
  std::int32_t source = 0;
  std::int32_t target = 0;
  std::int32_t messages = 0;
};

/// Something done inside one GPU, in the unit of its kind.
struct Work {
  Index rank = 0;
  ResourceKind kind = ResourceKind::hbm;
  double amount = 0;
};

/// Flows and work that all start together.
struct Leg {
  Bytes payload = {};   ///< Of each message: the row and its scales.
  Bytes metadata = {};  ///< Of each message: headers, ids, weights, padding.
  std::vector<Flow> flows = {};
  std::vector<Work> work = {};
};

/// The fixed cost of getting a kernel going.
enum class Startup : std::uint8_t { none, exchange, experts };

struct Stage {
  std::string name;
  /// Earlier stages that must have ended, on all ranks.
  std::vector<std::size_t> after = {};
  Startup startup = Startup::none;
  /// Data passes through the legs in turn, cut into `chunks` so that the legs overlap.
  std::vector<Leg> legs = {};
  double chunks = 1;
  /// The legs are run this often, each time with their latency: barriers, or the steps of a ring.
  Index repeat = 1;
};

using Schedule = std::vector<Stage>;

}  // namespace tokenyard
