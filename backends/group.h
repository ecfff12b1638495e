#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/index.h"

namespace tokenyard {

/// What a message carries. Messages of different cargoes never match each other.
enum class Cargo : std::uint8_t { control, routing, rows };

/// One rank's way to the others.
class Group {
 public:
  Group() = default;
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  virtual Index rank() const = 0;
  virtual Index size() const = 0;

  /// All ranks call this together. `sends[r]` goes to rank r, which must expect as many bytes, and
  /// `receives[r]` is filled by rank r.
  virtual void exchange(Cargo cargo, std::span<const std::span<const std::byte>> sends,
                        std::span<const std::span<std::byte>> receives) = 0;
};

/// Sends `values[r]` to rank r, and returns the value from each rank.
std::vector<Index> all_to_all(Group& group, Cargo cargo, const std::vector<Index>& values);

/// Returns every rank's bytes on rank 0, and nothing on the others.
std::vector<std::vector<std::byte>> gather(Group& group, std::span<const std::byte> bytes);

}  // namespace tokenyard
