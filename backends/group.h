#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/index.h"

namespace tokenyard::backends {

/// What a message carries. Messages of different tags never match each other.
enum class MessageTag : std::uint8_t { control, routing, rows, direct };

/// One rank's way to the others.
class Group {
 public:
  Group() = default;
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  virtual Index rank() const = 0;
  virtual Index size() const = 0;
  virtual std::string transport() const = 0;  ///< "MPI"

  /// All ranks call this together. `sends[r]` goes to rank r, which must expect as many bytes, and
  /// `receives[r]` is filled by rank r.
  virtual void exchange(MessageTag tag, std::span<const std::span<const std::byte>> sends,
                        std::span<const std::span<std::byte>> receives) = 0;

  /// Between two ranks alone. The receiver must expect as many bytes.
  virtual void send(Index rank, std::span<const std::byte> bytes) = 0;
  virtual void receive(Index rank, std::span<std::byte> bytes) = 0;
};

/// Sends `values[r]` to rank r, and returns the value from each rank.
std::vector<Index> all_to_all(Group& group, MessageTag tag, const std::vector<Index>& values);

/// Every rank's bytes, of which all have as many, in rank order.
std::vector<std::byte> all_gather(Group& group, std::span<const std::byte> bytes);

/// Of any length.
void send_text(Group& group, Index rank, const std::string& text);
std::string receive_text(Group& group, Index rank);

/// Cuts a buffer into consecutive parts. `starts` ends with the end of the last, in units of
/// `bytes`.
template <class Byte>
std::vector<std::span<Byte>> parts_of(Byte* buffer, std::span<const Index> starts, Index bytes) {
  std::vector<std::span<Byte>> parts;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    parts.emplace_back(buffer + starts[i - 1] * bytes, buffer + starts[i] * bytes);
  }
  return parts;
}

/// 0, and then the running totals.
std::vector<Index> starts_of(std::span<const Index> counts);

}  // namespace tokenyard::backends
