// The numbers of a topology that no data sheet gives: efficiencies, delays and kernels' costs.
// topologies/common/defaults.yaml lists them all.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/keys.h"
#include "sim/config/inference_engine.h"

namespace tokenyard::sim {

/// What a constant is, whichever kernel has it.
struct ConstantKind {
  enum class Unit : std::uint8_t { seconds, bytes_per_second, share, factor };
  /// What the time that it stands for goes with.
  enum class Scaling : std::uint8_t {
    nothing,
    gpu_delay,  ///< `gpu.delay_factor`
    gpu_work,   ///< `gpu.work_factor`, and a slow GPU
    network,    ///< It is a wait for the network, and not for the GPU.
  };
  /// How far a fit expects its logarithm to move: for all hardware, and further for a kind of NIC,
  /// a generation and one GPU. 0 holds it.
  using Prior = std::array<double, 4>;

  std::string_view name;  ///< The path of the hardware's own, or the last part of a kernel's.
  Unit unit;
  Scaling scales_with;
  Prior prior;
  std::string_view help = {};
  double least = 1e-6;  ///< Of a share or a factor.
  /// Of an engine's own, further, as multiples of the spread for all hardware.
  Prior by_engine = {0.3, 0, 0.5, 0};
};

/// Throws std::logic_error if none is declared for that path.
const ConstantKind& constant_kind(std::string_view path);

ValueSpec constant_value(const ConstantKind& kind);

/// Adds the constants that a section of a topology, such as "gpu.hbm", may state.
Keys with_constants(std::string_view section, Keys keys);

using ConstantId = std::size_t;

struct Constant {
  /// Its path in a topology file: "kernels.deepep-normal.combine.startup".
  std::string_view name;
  const ConstantKind* kind = nullptr;
  double value = 1;
  bool is_stated = false;  ///< By the topology itself, so that no calibration changes it.
  /// If it is one engine's, as "kernels.gemm.vllm.launch" is: the one that all engines share.
  std::optional<ConstantId> shared = {};

  bool operator==(const Constant&) const = default;
};

/// Sorted by name. Every topology has the same ones, so a position means the same in each.
using Constants = std::vector<Constant>;

std::optional<ConstantId> find_constant(const Constants& constants, std::string_view name);

/// Where a kernel's constants are looked for under `kernels`, from its own to those it shares:
/// {"pplx.combine", "pplx", "deepep-low-latency.combine", "deepep-low-latency"}.
using Kernel = std::vector<std::string>;

/// The same, with the engine's own constants before each owner's. `by_engine` in defaults.yaml says
/// which have such.
Kernel for_engine(const Kernel& kernel, Engine engine);

/// The first `cost` that the kernel has, or else the constant whose whole name that is.
std::optional<ConstantId> find_cost(const Constants& constants, const Kernel& kernel,
                                    std::string_view cost);

/// The factor by which a GPU stretches the time that `constant` stands for, if there is one.
std::optional<ConstantId> stretch_of(const Constants& constants, const Constant& constant);

}  // namespace tokenyard::sim
