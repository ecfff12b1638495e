#include "backends/launch.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "backends/modules.h"
#include "core/error.h"

namespace tokenyard::backends {
namespace {

// Names the status table, when this program started the ranks. Under another launcher each has its
// own.
constexpr const char* rank_table_variable = "TOKENYARD_RANK_STATUS";

constexpr int tick_us = 50'000;

Index integer_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtoll(value, nullptr, 10);
}

[[noreturn]] void become_launcher(const Launcher& launcher, std::vector<std::string> command,
                                  const std::string& path) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setenv(rank_table_variable, path.c_str(), 1);
  for (const auto& [name, value] : launcher.environment) setenv(name.c_str(), value.c_str(), 0);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  fmt::print(stderr, "{}: {}\n", words[0], std::generic_category().message(errno));
  _exit(EXIT_FAILURE);
}

RunResult start_ranks(const Launcher& launcher, Index ranks, double time_limit,
                      const std::vector<std::string>& arguments) {
  std::vector<std::string> command = launcher.command(ranks);
  command.insert(command.end(), arguments.begin(), arguments.end());
  const RankStatusTable rank_table(ranks);
  const std::string path = rank_table.path();
  const pid_t child = fork();
  if (child == 0) become_launcher(launcher, std::move(command), path);
  if (child < 0)
    throw Unavailable("cannot start the ranks: " + std::generic_category().message(errno));
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    if (is_terminal) fmt::print(stderr, "\r\x1b[K{:.79}", rank_table.progress().data());
    usleep(tick_us);
  }
  if (is_terminal) fmt::print(stderr, "\r\x1b[K");
  RunResult result{true, fine, rank_table.journal(), rank_table.stop(time_limit)};
  if (!result.stop && rank_table[0].state == RankStatusTable::State::absent)
    throw Unavailable(launcher.if_none_starts);
  return result;
}

[[noreturn]] void become_rank(const Launcher& launcher, const RankStatusTable& rank_table,
                              Index rank, Index ranks,
                              const std::function<void(Group&, const RankStatusTable&)>& work) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // What a backend prints must not end up inside the report.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  try {
    launcher.join(rank_table[rank].state, [&](Group& world) {
      require_all_joined(world, ranks);
      rank_table[rank].state = RankStatusTable::State::idle;
      work(world, rank_table);
    });
    rank_table[rank].state = RankStatusTable::State::finished;
    std::exit(0);
  } catch (const Unavailable& error) {
    rank_table.end(rank, RankStatusTable::End::unavailable, 0, error.what());
  } catch (const InputError& error) {
    rank_table.end(rank, RankStatusTable::End::bad_input, 0, error.what());
  } catch (const std::exception& error) {
    rank_table.end(rank, RankStatusTable::End::threw, 0, error.what());
  }
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

/// Returns when the rank has ended, or the launcher ends the run. Nothing of it is left then.
void watch(pid_t child, const RankStatusTable& rank_table, Index rank, double time_limit,
           const sigset_t& signals) {
  int status = 0;
  bool has_ended = false;
  for (const timespec tick{0, 1000L * tick_us}; !has_ended;) {
    const int signal = sigtimedwait(&signals, nullptr, &tick);
    has_ended = waitpid(child, &status, WNOHANG) != 0;
    const RankStatusTable::State state = rank_table[rank].state;
    if ((state == RankStatusTable::State::in_backend || state == RankStatusTable::State::waiting) &&
        RankStatusTable::now() > rank_table[rank].since + time_limit) {
      rank_table.end(rank, RankStatusTable::End::hung, 0);
    }
    if (rank_table[rank].end != RankStatusTable::End::none || (signal > 0 && signal != SIGCHLD))
      break;
  }
  if (has_ended && WIFSIGNALED(status))
    rank_table.end(rank, RankStatusTable::End::crashed, WTERMSIG(status));
  if (has_ended && (rank_table[rank].state != RankStatusTable::State::finished || status != 0))
    rank_table.end(rank, RankStatusTable::End::exited, WEXITSTATUS(status));
  kill(-child, SIGKILL);
  if (has_ended) return;
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace

std::optional<Index> launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const Index ranks = integer_variable(name); ranks > 0) return ranks;
  }
  // A step of one task may be an interactive shell.
  if (const Index tasks = integer_variable("SLURM_STEP_NUM_TASKS"); tasks > 1) return tasks;
  return std::nullopt;
}

void require_all_joined(const Group& world, Index launched) {
  if (world.size() == launched) return;
  throw Unavailable(fmt::format(
      "{} processes were started, but MPI joined {}: the launcher and this build's MPI differ",
      launched, world.size()));
}

Launcher mpi_launcher() {
  std::error_code ignored;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  Index rank = 0;
  for (const char* name : {"SLURM_PROCID", "PMI_RANK", "OMPI_COMM_WORLD_RANK"}) {
    if (std::getenv(name) != nullptr) rank = integer_variable(name);
  }
  return {.program = {program},
          // All ranks are on this machine, however few its cores.
          .command = [=](Index ranks) -> Launcher::Words {
            require_mpi();
            return {"mpirun", "--oversubscribe",     "--host", "localhost", "--stdin", "none",
                    "-n",     std::to_string(ranks), program};
          },
          .environment = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                          {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                          {"OMPI_MCA_pml", "ob1"},
                          {"OMPI_MCA_btl", "self,vader"},
                          {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                          {"OMPI_MCA_oob_tcp_if_include", "lo"},
                          {"OMPI_MCA_plm_rsh_agent", ""},
                          {"OMPI_MCA_orte_execute_quiet", "1"}},
          .if_none_starts =
              "mpirun did not start the ranks; Open MPI's is needed (on Debian: openmpi-bin)",
          .launched = launched_ranks(),
          .rank = rank,
          .join = run_in_world};
}

RunResult run_on_ranks(const Launcher& launcher, Index ranks, double time_limit,
                       const std::vector<std::string>& arguments,
                       const std::function<void(Group&, const RankStatusTable&)>& work) {
  const char* path = std::getenv(rank_table_variable);
  if (!launcher.launched && path == nullptr)
    return start_ranks(launcher, ranks, time_limit, arguments);

  const Index rank = std::clamp<Index>(launcher.rank, 0, ranks - 1);
  const RankStatusTable rank_table(ranks, path);
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, &before);
  const pid_t child = fork();
  if (child < 0)
    throw Unavailable("cannot start a rank: " + std::generic_category().message(errno));
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become_rank(launcher, rank_table, rank, ranks, work);
  }
  watch(child, rank_table, rank, time_limit, signals);

  // A status other than 0 makes the launcher end the other ranks.
  const bool finished = rank_table[rank].state == RankStatusTable::State::finished &&
                        rank_table[rank].end == RankStatusTable::End::none;
  if (path != nullptr) return {false, finished ? fine : failed};
  const std::optional<Stop> stop = rank_table.stop(time_limit);
  if (rank == 0) return {true, fine, rank_table.journal(), stop};
  if (stop) fmt::print(stderr, "{}: {}\n", printable(stop->activity), printable(stop->explanation));
  return {false, finished                               ? fine
                 : stop && stop->cause == "unavailable" ? unavailable
                 : stop && stop->cause == "bad-input"   ? bad_input
                                                        : failed};
}

}  // namespace tokenyard::backends
