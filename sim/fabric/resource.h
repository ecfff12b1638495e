#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/index.h"

namespace tokenyard::sim {

/// Whatever can be busy. Links come first, and each carries one direction.
enum class ResourceKind : std::uint8_t {
  nvlink,
  pcie,
  nic,
  spine,       ///< Between a leaf and a spine.
  core,        ///< Between a spine and a core switch.
  messages,    ///< Those that a rank hands to its NIC.
  hbm,         ///< Bytes read or written.
  arithmetic,  ///< Floating-point operations.
};

constexpr std::size_t link_kinds = 5;
constexpr std::size_t resource_kinds = 8;

struct ResourceName {
  const char* key;
  const char* heading;
};

/// In the order of ResourceKind.
inline constexpr std::array<ResourceName, resource_kinds> resource_names = {
    {{"nvlink", "NVLink"},
     {"pcie", "PCIe"},
     {"nic", "NIC"},
     {"spine", "spine"},
     {"core", "core"},
     {"messages", "NIC message rate"},
     {"hbm", "HBM"},
     {"arithmetic", "tensor cores"}}};

template <class T>
struct ByKind : std::array<T, resource_kinds> {
  using std::array<T, resource_kinds>::operator[];
  T& operator[](ResourceKind kind) { return this->at(static_cast<std::size_t>(kind)); }
  const T& operator[](ResourceKind kind) const { return this->at(static_cast<std::size_t>(kind)); }
};

using ResourceId = std::int32_t;

/// Its capacity is `width` times the rate of its kind. Rates are kept out of the fabric, so that a
/// schedule can be timed under other ones without being routed again.
struct Resource {
  ResourceKind kind = ResourceKind::nvlink;
  double width = 1;
  std::string name;  ///< "NIC of rank 17, receiving"
  /// The first rank that it serves; above the NICs, its leaf switch or its pod.
  Index owner = 0;
};

}  // namespace tokenyard::sim
