#include "backends/mpi/world.h"
#include "core/error.h"

namespace tokenyard {

void require_mpi() {
  throw Unavailable(
      "this build has no MPI; install Open MPI (on Debian: openmpi-bin and libopenmpi-dev) and "
      "build or install tokenyard again");
}

void run_in_world(std::atomic<Board::State>& /*state*/,
                  const std::function<void(Group&)>& /*work*/) {
  require_mpi();
}

}  // namespace tokenyard
