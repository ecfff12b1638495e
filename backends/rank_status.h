// What the ranks are doing, in memory that outlives them. Whoever started them reads from it how a
// run ended, however it did.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "core/index.h"

namespace tokenyard::backends {

/// Why a run did not reach its end.
struct Stop {
  std::string cause;  ///< "hang", "crash", "error", "bad-input" or "unavailable"
  std::string explanation;
  std::string activity;
};

class RankStatusTable {
 public:
  enum class State : std::uint8_t { absent, idle, in_backend, waiting, finished };
  enum class End : std::uint8_t { none, hung, crashed, exited, threw, bad_input, unavailable };

  struct Rank {
    std::atomic<State> state;
    std::atomic<double> since;  ///< When it entered the backend, in seconds.
    /// When its backend reported the error in `message`, until its next call. Otherwise 0.
    std::atomic<double> raised;
    std::atomic<End> end;
    double ended;  ///< When it did.
    int code;      ///< Of the signal or the exit.
    std::array<char, 200> activity;
    std::array<char, 800> message;
  };

  /// A new one, or the one that another process has at `path`.
  explicit RankStatusTable(Index ranks, const char* path = nullptr);
  RankStatusTable(const RankStatusTable&) = delete;
  RankStatusTable& operator=(const RankStatusTable&) = delete;
  ~RankStatusTable();

  std::string path() const;
  Rank& operator[](Index rank) const { return ranks_[rank]; }
  static double now();

  void enter(Index rank, const std::string& activity) const;
  void end(Index rank, End how, int code, const std::string& message = "") const;

  /// Text that a rank adds to, after the ranks' records.
  void append(const std::string& text) const;
  std::string journal() const;
  /// The latest line of progress.
  std::array<char, 200>& progress() const { return ranks_[count_].activity; }

  /// From the ranks that this table can see.
  std::optional<Stop> stop(double time_limit) const;

 private:
  std::size_t bytes() const { return (count_ + 1) * sizeof(Rank); }

  Index count_;
  int file_;
  Rank* ranks_ = nullptr;
};

/// While it lives, a rank that is in its backend is shown as waiting.
class WaitingForRanks {
 public:
  explicit WaitingForRanks(std::atomic<RankStatusTable::State>& state)
      : state_(state), before_(state) {
    if (before_ == RankStatusTable::State::in_backend) state_ = RankStatusTable::State::waiting;
  }
  WaitingForRanks(const WaitingForRanks&) = delete;
  WaitingForRanks& operator=(const WaitingForRanks&) = delete;
  ~WaitingForRanks() { state_ = before_; }

 private:
  std::atomic<RankStatusTable::State>& state_;
  RankStatusTable::State before_;
};

/// Cut to fit, and ended with a zero.
template <std::size_t Size>
void put_text(std::array<char, Size>& place, const std::string& text) {
  place[text.copy(place.data(), Size - 1)] = '\0';
}

}  // namespace tokenyard::backends
