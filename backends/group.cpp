#include "backends/group.h"

namespace tokenyard::backends {

std::vector<Index> all_to_all(Group& group, MessageTag tag, const std::vector<Index>& values) {
  std::vector<Index> received(group.size());
  std::vector<std::span<const std::byte>> sends;
  std::vector<std::span<std::byte>> receives;
  for (Index rank = 0; rank < group.size(); ++rank) {
    sends.push_back(std::as_bytes(std::span(&values.at(rank), 1)));
    receives.push_back(std::as_writable_bytes(std::span(&received[rank], 1)));
  }
  group.exchange(tag, sends, receives);
  return received;
}

std::vector<std::byte> all_gather(Group& group, std::span<const std::byte> bytes) {
  std::vector<std::byte> all(group.size() * bytes.size());
  group.exchange(
      MessageTag::control, std::vector(group.size(), bytes),
      parts_of(all.data(), starts_of(std::vector<Index>(group.size(), 1)), std::ssize(bytes)));
  return all;
}

void send_text(Group& group, Index rank, const std::string& text) {
  const Index size = std::ssize(text);
  group.send(rank, std::as_bytes(std::span(&size, 1)));
  group.send(rank, std::as_bytes(std::span(text)));
}

std::string receive_text(Group& group, Index rank) {
  Index size = 0;
  group.receive(rank, std::as_writable_bytes(std::span(&size, 1)));
  std::string text(size, ' ');
  group.receive(rank, std::as_writable_bytes(std::span(text)));
  return text;
}

std::vector<Index> starts_of(std::span<const Index> counts) {
  std::vector<Index> starts = {0};
  for (const Index count : counts) starts.push_back(starts.back() + count);
  return starts;
}

}  // namespace tokenyard::backends
