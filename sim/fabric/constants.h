// The numbers of a topology that no data sheet gives: efficiencies, delays and kernels' costs.
// topologies/common/defaults.yaml lists them all.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokenyard {

struct Constant {
  enum class Unit : std::uint8_t { seconds, bytes_per_second, share, factor };

  std::string name;  ///< Its path in a topology file: "kernels.deepep-normal.combine.startup".
  Unit unit = Unit::share;
  double value = 1;
  bool is_stated = false;  ///< By the topology itself, so that no calibration changes it.

  bool operator==(const Constant&) const = default;
};

/// Sorted by name. Every topology has the same ones, so a position means the same in each.
using Constants = std::vector<Constant>;
using ConstantId = std::size_t;

std::optional<ConstantId> find_constant(const Constants& constants, std::string_view name);

/// Where a kernel's constants are looked for under `kernels`, from its own to those it shares:
/// {"pplx.combine", "pplx", "deepep-low-latency.combine", "deepep-low-latency"}.
using Kernel = std::vector<std::string>;

/// The first `cost` that the kernel has, or else the constant whose whole name that is.
std::optional<ConstantId> find_cost(const Constants& constants, const Kernel& kernel,
                                    std::string_view cost);

/// The factor by which a GPU stretches the time that `constant` stands for, if there is one.
std::optional<ConstantId> stretch_of(const Constants& constants, const Constant& constant);

}  // namespace tokenyard
