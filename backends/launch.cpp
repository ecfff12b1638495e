#include "backends/launch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "backends/modules.h"
#include "backends/sockets.h"
#include "backends/watch.h"
#include "core/error.h"

namespace tokenyard::backends {
namespace {

// Names the status table, when this program started the ranks. Under another launcher each has its
// own.
constexpr const char* rank_table_variable = "TOKENYARD_RANK_STATUS";

using Work = std::function<void(Group&, const RankStatusTable&)>;

Index integer_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtoll(value, nullptr, 10);
}

[[noreturn]] void become_command(const Launcher& launcher, std::vector<std::string> command,
                                 const std::string& path) {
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

[[noreturn]] void become_rank(const decltype(Launcher::join)& join,
                              const RankStatusTable& rank_table, Index rank, Index ranks,
                              const Work& work) {
  // What a backend prints must not end up inside the report.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  try {
    join(rank_table[rank].state, [&](Group& world) {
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

/// The child is told to end when this process does, and never returns into the caller.
pid_t start_child(const std::function<bool()>& body) {
  const pid_t child = fork_or_throw();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  try {
    if (body()) _exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  _exit(EXIT_FAILURE);
}

/// A rank is a new program and no mere fork, as compute-sanitizer attaches only to a new program.
std::set<pid_t> start_watchers(const RankStatusTable& rank_table, Index ranks, double time_limit,
                               const std::function<void()>& become_program) {
  const Mailboxes mailboxes(ranks);
  std::set<pid_t> watchers;
  for (Index rank = 0; rank < ranks; ++rank) {
    watchers.insert(start_child([&] {
      return run_watched(rank_table, rank, time_limit, [&] {
        mailboxes.hand_over(rank);
        become_program();
      });
    }));
  }
  return watchers;
}

[[noreturn]] void join_by_sockets(Index ranks, const Work& work) {
  const Mailboxes mailboxes;
  const RankStatusTable rank_table(ranks, std::getenv(rank_table_variable));
  unsetenv(rank_table_variable);
  become_rank([&](auto& state, const auto& joined) { joined(*mailboxes.join(state)); }, rank_table,
              mailboxes.rank(), ranks, work);
}

/// While it lives, SIGTERM leaves the line of progress in the log: a job's time limit sends that.
class LastWords {
 public:
  explicit LastWords(const RankStatusTable& rank_table) : before_(std::signal(SIGTERM, SIG_DFL)) {
    progress = rank_table.progress().data();
    std::signal(SIGTERM, before_ == SIG_DFL ? say : before_);
  }
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords() { std::signal(SIGTERM, before_); }

 private:
  static void say(int signal) {
    const bool has_begun = progress[0] != '\0';
    for (const char* part :
         {"terminated ", has_begun ? "in case " : "before the first case", progress, "\n"}) {
      if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline const char* progress = nullptr;
  void (*before_)(int);
};

/// Once one fails, the others are ended.
void wait_for(std::set<pid_t> children, const RankStatusTable& rank_table) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  while (!children.empty()) {
    if (is_terminal) fmt::print(stderr, "\r\x1b[K{:.79}", rank_table.progress().data());
    usleep(20'000);
    bool has_failed = false;
    std::erase_if(children, [&](pid_t child) {
      int status = 0;
      const bool has_ended = waitpid(child, &status, WNOHANG) != 0;
      has_failed = has_failed || status != 0;
      return has_ended;
    });
    if (!has_failed) continue;
    for (const pid_t child : children) kill(child, SIGTERM);
  }
  if (is_terminal) fmt::print(stderr, "\r\x1b[K");
}

RunResult start_ranks(const Launcher& launcher, Index ranks, double time_limit,
                      const std::vector<std::string>& arguments) {
  // Left ignored by whoever started this program, it would hide how a child ended.
  std::signal(SIGCHLD, SIG_DFL);
  const RankStatusTable rank_table(ranks);
  std::vector<std::string> command = launcher.command ? launcher.command(ranks) : launcher.program;
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::string path = rank_table.path();
  const LastWords last_words(rank_table);
  const auto become = [&]() -> bool { become_command(launcher, command, path); };
  wait_for(launcher.command ? std::set{start_child(become)}
                            : start_watchers(rank_table, ranks, time_limit, become),
           rank_table);
  RunResult result{true, fine, rank_table.journal(), rank_table.stop(time_limit), true};
  if (!result.stop && rank_table[0].state == RankStatusTable::State::absent)
    throw Unavailable(launcher.if_none_starts);
  return result;
}

/// Or else the status table or a socket would take a closed stream's number, and what is printed.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // To write the report must still fail.
    const int mode = stream == STDOUT_FILENO ? O_RDONLY : O_RDWR;
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", mode);
  }
}

std::string this_program() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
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
  const std::string program = this_program();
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
              "the plug-in uses MPI, and mpirun did not start its ranks; Open MPI's is needed "
              "(on Debian: openmpi-bin)",
          .launched = launched_ranks(),
          .rank = rank,
          .join = run_in_world};
}

Launcher usual_launcher() { return launched_ranks() ? mpi_launcher() : Launcher{{this_program()}}; }

RunResult run_on_ranks(const Launcher& launcher, Index ranks, double time_limit,
                       const std::vector<std::string>& arguments, const Work& work) {
  if (Mailboxes::were_handed_over()) join_by_sockets(ranks, work);
  fill_closed_streams();
  const char* path = launcher.command ? std::getenv(rank_table_variable) : nullptr;
  if (!launcher.launched && path == nullptr)
    return start_ranks(launcher, ranks, time_limit, arguments);

  const Index rank = std::clamp<Index>(launcher.rank, 0, ranks - 1);
  const RankStatusTable rank_table(ranks, path);
  const bool finished = run_watched(rank_table, rank, time_limit, [&] {
    become_rank(launcher.join, rank_table, rank, ranks, work);
  });
  // A status other than 0 makes the launcher end the other ranks.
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
