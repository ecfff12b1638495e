// What sending takes between a deployment's GPUs: a prompt's cache, and a pipeline's activations.
#pragma once

#include "sim/config/deployment.h"

namespace tokenyard::sim {

struct SendCost {
  Seconds latency;
  BytesPerSecond rate{1e30};

  Seconds occupancy(Bytes size) const { return {size.value / rate.value}; }
};

/// From a prefill worker's tensor group to a decode worker's, while as many other pairs do the
/// same. The size is what one GPU of the receiver keeps of all layers.
SendCost kv_transfer_cost(const Pool& prefill, const Pool& decode);

/// From each GPU of a stage to its peer in the next.
SendCost stage_transfer_cost(const Pool& pool);

}  // namespace tokenyard::sim
