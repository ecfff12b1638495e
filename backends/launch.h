#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/group.h"
#include "backends/rank_status.h"

namespace tokenyard::backends {

/// How many processes mpirun or srun started, if this is one of them.
std::optional<Index> launched_ranks();

/// Throws Unavailable unless the world has so many.
void require_all_joined(const Group& world, Index launched);

/// How ranks are started, and how they reach each other.
struct Launcher {
  using Words = std::vector<std::string>;

  /// The words that run this program.
  Words program;
  /// The words that start it so many times on this machine. Unset: each rank is started as
  /// `program`, and they are joined by sockets.
  std::function<Words(Index ranks)> command = {};
  /// For that command. The user's own settings win.
  std::vector<std::pair<std::string, std::string>> environment = {};
  std::string if_none_starts = "the ranks did not start";  ///< What the user is then told.
  /// How many processes were started, if this is one of them, and which.
  std::optional<Index> launched = {};
  Index rank = 0;
  /// As `run_in_world`.
  std::function<void(std::atomic<RankStatusTable::State>&, const std::function<void(Group&)>&)>
      join = {};
};

/// In a build without MPI, its `command` and `join` throw Unavailable.
Launcher mpi_launcher();

/// MPI's, if that has started this process, and else one that needs nothing.
Launcher usual_launcher();

struct RunResult {
  /// One process of the run should report it. The others should end with `status`.
  bool reports = false;
  int status = 0;
  std::string journal = {};
  std::optional<Stop> stop = {};
  bool started_them = false;  ///< This process did, and so could again.
};

/// Runs `work` on `ranks` processes, each under `run_watched`.
///
/// A process that a launcher started joins the others. Any other starts them on this machine,
/// with `arguments`, which must lead back to this call.
/// Throws Unavailable if the ranks cannot be started.
RunResult run_on_ranks(const Launcher& launcher, Index ranks, double time_limit,
                       const std::vector<std::string>& arguments,
                       const std::function<void(Group&, const RankStatusTable&)>& work);

}  // namespace tokenyard::backends
