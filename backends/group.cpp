#include "backends/group.h"

namespace tokenyard {

std::vector<Index> all_to_all(Group& group, Cargo cargo, const std::vector<Index>& values) {
  std::vector<Index> received(group.size());
  std::vector<std::span<const std::byte>> sends;
  std::vector<std::span<std::byte>> receives;
  for (Index rank = 0; rank < group.size(); ++rank) {
    sends.push_back(std::as_bytes(std::span(&values.at(rank), 1)));
    receives.push_back(std::as_writable_bytes(std::span(&received[rank], 1)));
  }
  group.exchange(cargo, sends, receives);
  return received;
}

std::vector<std::vector<std::byte>> gather(Group& group, std::span<const std::byte> bytes) {
  std::vector<Index> sizes(group.size());
  sizes.at(0) = std::ssize(bytes);
  std::vector<std::span<const std::byte>> sends(group.size());
  sends.at(0) = bytes;

  std::vector<std::vector<std::byte>> gathered;
  for (const Index size : all_to_all(group, Cargo::control, sizes)) gathered.emplace_back(size);
  const std::vector<std::span<std::byte>> receives(gathered.begin(), gathered.end());
  group.exchange(Cargo::control, sends, receives);
  if (group.rank() != 0) gathered.clear();
  return gathered;
}

}  // namespace tokenyard
