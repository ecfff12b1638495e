#include <mpi.h>
#include <unistd.h>

#include <algorithm>

#include "backends/modules.h"

namespace tokenyard::backends {
namespace {

/// MPI counts in `int`, so a long message goes in pieces, which arrive in order.
template <class Byte, class Post>
void in_pieces(std::span<Byte> bytes, const Post& post) {
  constexpr std::size_t longest = std::size_t{1} << 30;
  for (std::size_t first = 0; first < bytes.size(); first += longest) {
    post(bytes.data() + first, static_cast<int>(std::min(bytes.size() - first, longest)));
  }
}

// No status is checked: MPI's default handler ends all ranks on any error.
class World final : public Group {
 public:
  explicit World(std::atomic<RankStatusTable::State>& state) : state_(state) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  Index rank() const override { return rank_; }
  Index size() const override { return size_; }
  std::string transport() const override { return "MPI"; }

  void exchange(MessageTag tag, std::span<const std::span<const std::byte>> sends,
                std::span<const std::span<std::byte>> receives) override {
    const int id = static_cast<int>(tag);
    std::vector<MPI_Request> requests;
    for (int peer = 0; peer < size_; ++peer) {
      in_pieces(receives[peer], [&](std::byte* data, int count) {
        MPI_Irecv(data, count, MPI_BYTE, peer, id, MPI_COMM_WORLD, &requests.emplace_back());
      });
      in_pieces(sends[peer], [&](const std::byte* data, int count) {
        MPI_Isend(data, count, MPI_BYTE, peer, id, MPI_COMM_WORLD, &requests.emplace_back());
      });
    }
    const WaitingForRanks waiting(state_);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void send(Index rank, std::span<const std::byte> bytes) override {
    in_pieces(bytes, [&](const std::byte* data, int count) {
      MPI_Send(data, count, MPI_BYTE, static_cast<int>(rank), direct, MPI_COMM_WORLD);
    });
  }

  /// MPI waits by spinning, which would take the cores from rank 0 while it works out the answer.
  void receive(Index rank, std::span<std::byte> bytes) override {
    in_pieces(bytes, [&](std::byte* data, int count) {
      int has_arrived = 0;
      for (int tries = 0; has_arrived == 0; ++tries) {
        if (tries > 20) usleep(std::min(5 * tries, 2000));
        MPI_Iprobe(static_cast<int>(rank), direct, MPI_COMM_WORLD, &has_arrived, MPI_STATUS_IGNORE);
      }
      MPI_Recv(data, count, MPI_BYTE, static_cast<int>(rank), direct, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
    });
  }

 private:
  static constexpr int direct = static_cast<int>(MessageTag::direct);

  std::atomic<RankStatusTable::State>& state_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

void tokenyard_run_in_world(std::atomic<RankStatusTable::State>& state,
                            const std::function<void(Group&)>& work) {
  // The reference has threads, though only this one calls MPI.
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  World world(state);
  work(world);
  MPI_Finalize();
}

}  // namespace tokenyard::backends
