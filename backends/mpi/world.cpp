#include "backends/mpi/world.h"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <exception>

namespace tokenyard {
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
  World() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  Index rank() const override { return rank_; }
  Index size() const override { return size_; }

  void exchange(Cargo cargo, std::span<const std::span<const std::byte>> sends,
                std::span<const std::span<std::byte>> receives) override {
    const int tag = static_cast<int>(cargo);
    std::vector<MPI_Request> requests;
    for (int peer = 0; peer < size_; ++peer) {
      in_pieces(receives[peer], [&](std::byte* data, int count) {
        MPI_Irecv(data, count, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests.emplace_back());
      });
      in_pieces(sends[peer], [&](const std::byte* data, int count) {
        MPI_Isend(data, count, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

void require_mpi() {}

void run_in_world(const std::function<void(Group&)>& work) {
  MPI_Init(nullptr, nullptr);
  World world;
  try {
    work(world);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rank {} failed: {}\n", world.rank(), error.what());
    MPI_Abort(MPI_COMM_WORLD, aborted_status);
  }
  MPI_Finalize();
}

}  // namespace tokenyard
