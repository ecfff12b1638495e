#include "app/commands/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace tokenyard::app {

Progress::Progress(std::ostream& log, double total)
    : log_(log), total_(total), is_terminal_(&log == &std::cerr && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_terminal_) log_ << "\r\x1b[K";
}

void Progress::add(double work) {
  const std::scoped_lock lock(mutex_);
  if (stop_) std::rethrow_exception(stop_);
  done_ += work;
  try {
    show();
    log_.flush();
  } catch (...) {
    stop_ = std::current_exception();
    throw;
  }
}

void Progress::show() {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (now - shown_ < (is_terminal_ ? 100ms : 5s)) return;
  shown_ = now;
  const std::string text =
      fmt::format("{:.0f}% done after {} s", 100 * done_ / total_, (now - start_) / 1s);
  log_ << (is_terminal_ ? "\r\x1b[K" + text : text + "\n");
}

}  // namespace tokenyard::app
