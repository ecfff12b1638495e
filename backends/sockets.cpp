#include "backends/sockets.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <map>
#include <sstream>
#include <system_error>

#include "core/error.h"

namespace tokenyard::backends {
namespace {

/// A packet is its sender and its tag, and then a piece of a message.
using Envelope = std::array<std::int32_t, 2>;
constexpr std::size_t longest_piece = 1 << 16;

/// The rank, and then the sockets' numbers.
constexpr const char* mailboxes_variable = "TOKENYARD_MAILBOXES";

bool went_through(ssize_t result) {
  if (result < 0 && errno != EAGAIN && errno != EINTR)
    throw std::system_error(errno, std::generic_category(), "between the ranks");
  return result > 0;
}

class SocketGroup final : public Group {
 public:
  SocketGroup(std::span<const std::array<int, 2>> pairs, Index rank,
              std::atomic<RankStatusTable::State>& state)
      : pairs_(pairs), rank_(rank), state_(state) {}

  Index rank() const override { return rank_; }
  Index size() const override { return std::ssize(pairs_); }
  std::string transport() const override { return "sockets"; }

  void exchange(MessageTag tag, std::span<const std::span<const std::byte>> sends,
                std::span<const std::span<std::byte>> receives) override {
    Parts<const std::byte> out;
    Parts<std::byte> in;
    for (Index peer = 0; peer < size(); ++peer) {
      out[peer] = sends[peer];
      in[peer] = receives[peer];
    }
    const WaitingForRanks waiting(state_);
    transfer(tag, out, in);
  }
  void send(Index rank, std::span<const std::byte> bytes) override {
    transfer(MessageTag::direct, {{rank, bytes}}, {});
  }
  void receive(Index rank, std::span<std::byte> bytes) override {
    transfer(MessageTag::direct, {}, {{rank, bytes}});
  }

 private:
  template <class Byte>
  using Parts = std::map<Index, std::span<Byte>>;

  static Envelope envelope(Index sender, MessageTag tag) {
    return {static_cast<std::int32_t>(sender), static_cast<std::int32_t>(tag)};
  }

  /// Whatever arrives is taken at once, so that no full mailbox holds up a message that is awaited.
  void transfer(MessageTag tag, Parts<const std::byte> out, Parts<std::byte> in) {
    for (;;) {
      const bool has_taken = take_packet();
      std::vector<pollfd> awaited = {{pairs_[rank_][0], POLLIN, 0}};
      for (auto& [peer, rest] : out) {
        while (!rest.empty() && post(peer, envelope(rank_, tag), rest)) continue;
        if (!rest.empty()) awaited.push_back({pairs_[peer][1], POLLOUT, 0});
      }
      for (auto& [peer, rest] : in) deliver(envelope(peer, tag), rest);
      std::erase_if(out, [](const auto& part) { return part.second.empty(); });
      std::erase_if(in, [](const auto& part) { return part.second.empty(); });
      if (out.empty() && in.empty()) return;
      if (!has_taken) went_through(poll(awaited.data(), awaited.size(), -1));
    }
  }

  bool post(Index peer, Envelope from, std::span<const std::byte>& rest) const {
    const std::size_t length = std::min(rest.size(), longest_piece);
    const std::array<iovec, 2> parts = {
        {{from.data(), sizeof from}, {const_cast<std::byte*>(rest.data()), length}}};
    if (!went_through(writev(pairs_[peer][1], parts.data(), 2))) return false;
    rest = rest.subspan(length);
    return true;
  }

  bool take_packet() {
    Envelope from{};
    const std::array<iovec, 2> parts = {
        {{from.data(), sizeof from}, {piece_.data(), piece_.size()}}};
    const ssize_t length = readv(pairs_[rank_][0], parts.data(), 2);
    if (!went_through(length)) return false;
    arrived_[from].emplace_back(piece_.begin(), piece_.begin() + (length - ssize_t{sizeof from}));
    return true;
  }

  void deliver(Envelope from, std::span<std::byte>& rest) {
    for (auto& pieces = arrived_[from]; !rest.empty() && !pieces.empty(); pieces.pop_front()) {
      if (pieces.front().size() != std::min(rest.size(), longest_piece)) {
        throw std::runtime_error("rank " + std::to_string(from[0]) +
                                 " sent another number of bytes than this one expects");
      }
      std::ranges::copy(pieces.front(), rest.begin());
      rest = rest.subspan(pieces.front().size());
    }
  }

  std::span<const std::array<int, 2>> pairs_;
  Index rank_;
  std::atomic<RankStatusTable::State>& state_;
  std::vector<std::byte> piece_ = std::vector<std::byte>(longest_piece);
  std::map<Envelope, std::deque<std::vector<std::byte>>> arrived_;
};

}  // namespace

Mailboxes::Mailboxes(Index ranks) : pairs_(ranks) {
  for (std::array<int, 2>& pair : pairs_) {
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair.data()) != 0)
      throw Unavailable("cannot connect the ranks: " + std::generic_category().message(errno));
  }
}

Mailboxes::Mailboxes() {
  const char* text = std::getenv(mailboxes_variable);
  std::istringstream numbers(text != nullptr ? text : "");
  numbers >> rank_;
  for (std::array<int, 2> pair{}; numbers >> pair[0] >> pair[1]; pairs_.push_back(pair)) {
    for (const int end : pair) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  unsetenv(mailboxes_variable);
}

Mailboxes::~Mailboxes() {
  for (const std::array<int, 2>& pair : pairs_) std::ranges::for_each(pair, close);
}

void Mailboxes::hand_over(Index rank) const {
  std::string numbers = std::to_string(rank);
  for (const std::array<int, 2>& pair : pairs_) {
    for (const int end : pair) {
      fcntl(end, F_SETFD, 0);
      numbers += " " + std::to_string(end);
    }
  }
  setenv(mailboxes_variable, numbers.c_str(), 1);
}

bool Mailboxes::were_handed_over() { return std::getenv(mailboxes_variable) != nullptr; }

std::unique_ptr<Group> Mailboxes::join(std::atomic<RankStatusTable::State>& state) const {
  return std::make_unique<SocketGroup>(pairs_, rank_, state);
}

}  // namespace tokenyard::backends
