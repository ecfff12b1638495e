// How the ranks of one machine reach each other without MPI.
#pragma once

#include <array>
#include <memory>

#include "backends/group.h"
#include "backends/rank_status.h"

namespace tokenyard::backends {

/// A socket pair for each rank, which that rank reads and all write. Pairs between all ranks would
/// pass the usual limit on open files at 32. It is made before the ranks are started.
class Mailboxes {
 public:
  /// Throws Unavailable.
  explicit Mailboxes(Index ranks);
  /// Those that were handed over to this program.
  Mailboxes();
  Mailboxes(const Mailboxes&) = delete;
  Mailboxes& operator=(const Mailboxes&) = delete;
  ~Mailboxes();

  /// To the program that this process runs next, as that rank.
  void hand_over(Index rank) const;
  static bool were_handed_over();

  Index rank() const { return rank_; }
  /// `state` shows when a backend waits for other ranks.
  std::unique_ptr<Group> join(std::atomic<RankStatusTable::State>& state) const;

 private:
  std::vector<std::array<int, 2>> pairs_;
  Index rank_ = 0;
};

}  // namespace tokenyard::backends
