#pragma once

#include <chrono>
#include <exception>
#include <iosfwd>
#include <mutex>

namespace tokenyard::app {

/// Shows how much of some work is done: in place on a terminal, and else on a line now and then.
class Progress {
 public:
  Progress(std::ostream& log, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// On any thread. It flushes the log, which may throw to end the work; then every later call
  /// throws the same.
  void add(double work);

 private:
  using Clock = std::chrono::steady_clock;

  void show();

  std::ostream& log_;
  double total_;
  double done_ = 0;
  bool is_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
  std::exception_ptr stop_;
  std::mutex mutex_;
};

}  // namespace tokenyard::app
