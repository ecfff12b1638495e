#include "backends/watch.h"

#include <re2/re2.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

#include "core/error.h"

namespace tokenyard::backends {
namespace {

/// After this a compiler is taken to hang too.
constexpr double longest_compile_seconds = 3600;

/// A rank that has reported an error waits so long for the others, which may be waiting for it.
constexpr double seconds_after_error = 3;

bool has_compiler_under(pid_t ancestor) {
  const RE2 status(R"((\d+) \((.*)\) [^Z] (\d+) .*)");
  const RE2 compiler(R"(nvcc|ptxas|cicc|ninja|cc1(plus)?|clang(\+\+)?(-\d+)?|hipcc|bisheng)");
  std::map<pid_t, pid_t> parents;
  std::vector<pid_t> compilers;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string line;
    std::string name;
    pid_t process = 0;
    pid_t parent = 0;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    if (!RE2::FullMatch(line, status, &process, &name, &parent)) continue;
    parents[process] = parent;
    if (RE2::FullMatch(name, compiler)) compilers.push_back(process);
  }
  return std::ranges::any_of(compilers, [&](pid_t process) {
    while (process != 0 && process != ancestor) process = std::exchange(parents[process], 0);
    return process != 0;
  });
}

/// The time that a rank has spent in its call since it began, or since a compiler was last seen.
class CallClock {
 public:
  double seconds(const RankStatusTable::Rank& own) {
    using enum RankStatusTable::State;
    const RankStatusTable::State state = own.state;
    if (state != in_backend && state != waiting) return 0;
    const double since = own.since;
    const double now = RankStatusTable::now();
    if (now > std::max(since, looked_) + 0.5 && now < since + longest_compile_seconds) {
      looked_ = now;
      if (has_compiler_under(getppid())) compiled_ = now;
    }
    return now - std::max(since, compiled_);
  }

 private:
  double looked_ = 0;
  double compiled_ = 0;
};

/// Returns when the rank has ended, or the launcher ends the run. Nothing of it is left then.
void watch(pid_t child, const RankStatusTable& rank_table, Index rank, double time_limit,
           const sigset_t& signals) {
  using enum RankStatusTable::End;
  int status = 0;
  bool has_ended = false;
  bool was_late = false;
  CallClock clock;
  for (const timespec tick{0, 50'000'000}; !has_ended;) {
    const int signal = sigtimedwait(&signals, nullptr, &tick);
    has_ended = waitpid(child, &status, WNOHANG) != 0;
    const double seconds = clock.seconds(rank_table[rank]);
    const bool is_late = seconds > 0.9 * time_limit;
    if (!std::exchange(was_late, is_late) && is_late && !has_ended) kill(child, SIGURG);
    if (seconds > time_limit) rank_table.end(rank, hung, 0);
    if (const double raised = rank_table[rank].raised;
        raised > 0 &&
        RankStatusTable::now() > raised + std::min(seconds_after_error, time_limit / 2))
      rank_table.end(rank, threw, 0, rank_table[rank].message.data());
    if (rank_table[rank].end != none || (signal > 0 && signal != SIGCHLD)) break;
  }
  if (has_ended && WIFSIGNALED(status)) rank_table.end(rank, crashed, WTERMSIG(status));
  if (has_ended && (rank_table[rank].state != RankStatusTable::State::finished || status != 0))
    rank_table.end(rank, exited, WEXITSTATUS(status));
  kill(-child, SIGKILL);
  if (has_ended) return;
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace

bool run_watched(const RankStatusTable& rank_table, Index rank, double time_limit,
                 const std::function<void()>& rank_main) {
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM}) sigaddset(&signals, signal);
  for (const int signal : {SIGINT, SIGQUIT, SIGHUP}) {
    // A blocked signal arrives even if it is ignored, as SIGHUP is under nohup.
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  sigprocmask(SIG_BLOCK, &signals, &before);
  const pid_t child = fork_or_throw();
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    rank_main();
  }
  watch(child, rank_table, rank, time_limit, signals);
  return rank_table[rank].state == RankStatusTable::State::finished &&
         rank_table[rank].end == RankStatusTable::End::none;
}

pid_t fork_or_throw() {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0)
    throw Unavailable("cannot start a process: " + std::generic_category().message(errno));
  return child;
}

}  // namespace tokenyard::backends
