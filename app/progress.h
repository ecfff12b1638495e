#pragma once

#include <chrono>
#include <iosfwd>
#include <mutex>

namespace tokenyard {

/// Shows how much of some work is done: in place on a terminal, and else on a line now and then.
class Progress {
 public:
  Progress(std::ostream& log, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// On any thread.
  void add(double work);

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream& log_;
  double total_;
  double done_ = 0;
  bool is_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
  std::mutex mutex_;
};

}  // namespace tokenyard
