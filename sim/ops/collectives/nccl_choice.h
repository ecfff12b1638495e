// Which algorithm and protocol NCCL picks. It goes by estimates of its own, not by the real times,
// which is why those jump where it switches.
#pragma once

#include <string_view>
#include <vector>

#include "sim/ops/collectives/collective.h"

namespace tokenyard::sim::nccl {

struct Method {
  enum class Algorithm : std::uint8_t { ring, tree, nvls };
  enum class Protocol : std::uint8_t { ll, ll128, simple };

  std::string_view name;
  Algorithm algorithm;
  Protocol protocol;
};

/// What NCCL assumes of a generation of GPUs. Bandwidths are in GB/s.
struct Assumptions {
  double nvlink;
  double nic;
  double ll_most;
  double ll128_per_channel;
  double nvls_efficiency;
  double channels;
  double nvls_channels;
};

Assumptions assumptions_for(Gpu::Generation generation);

/// The method that `collective.algorithm` names. For "auto", those that NCCL picks at this size or
/// at any larger one: taking the fastest of them keeps a larger call from ever being faster.
std::vector<Method> methods_for(const Collective& collective, const Cluster& cluster);

/// Of a ring, for each chunk.
Index ring_steps(Collective::Kind kind, Index ranks);

}  // namespace tokenyard::sim::nccl
