#include "backends/mpi/launch.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "backends/mpi/world.h"
#include "core/error.h"

namespace tokenyard {
namespace {

// mpirun's own failures and a failed check both end in status 1, and it hides a failure to write.
// So when this program starts the ranks, rank 0 writes to the file that this variable names: one
// byte once they run, and then its text.
constexpr const char* result_file = "TOKENYARD_RESULT_FILE";

Index integer_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtoll(value, nullptr, 10);
}

[[noreturn]] void become_mpirun(std::vector<std::string> command, const std::string& path) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setenv(result_file, path.c_str(), 1);
  // All ranks are on this machine, however few its cores. The user's own settings win.
  for (const auto& [name, value] : {std::pair{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                    {"OMPI_MCA_pml", "ob1"},
                                    {"OMPI_MCA_btl", "self,vader"},
                                    {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                    {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                    {"OMPI_MCA_plm_rsh_agent", ""},
                                    {"OMPI_MCA_orte_execute_quiet", "1"}}) {
    setenv(name, value, 0);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  fmt::print(stderr, "mpirun: {}\n", std::generic_category().message(errno));
  _exit(EXIT_FAILURE);
}

RunResult start_ranks(Index ranks, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {"mpirun",
                                      "--oversubscribe",
                                      "--host",
                                      "localhost",
                                      "--stdin",
                                      "none",
                                      "-n",
                                      std::to_string(ranks),
                                      std::filesystem::read_symlink("/proc/self/exe")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const int file = memfd_create(result_file, MFD_CLOEXEC);
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file);
  const pid_t child = file < 0 ? -1 : fork();
  if (child == 0) become_mpirun(std::move(command), path);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    throw Unavailable("cannot start mpirun: " + std::generic_category().message(errno));
  }
  std::ifstream written(path);
  close(file);
  if (written.get() == EOF) {
    throw Unavailable(
        "mpirun did not start the ranks; Open MPI's is needed (on Debian: openmpi-bin)");
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) < 128) {
    return {WEXITSTATUS(status), {std::istreambuf_iterator<char>(written), {}}};
  }
  fmt::print(stderr, "a rank was ended by signal {}\n",
             WIFEXITED(status) ? WEXITSTATUS(status) - 128 : WTERMSIG(status));
  return {aborted_status};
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

RunResult run_on_ranks(Index ranks, const std::vector<std::string>& arguments,
                       const std::function<RunResult(Group&)>& work) {
  require_mpi();
  const char* path = std::getenv(result_file);
  if (!launched_ranks() && path == nullptr) return start_ranks(ranks, arguments);

  Index joined = 0;
  RunResult result;
  run_in_world([&](Group& world) {
    joined = world.size();
    if (joined != ranks) return;
    std::ofstream file;
    if (path != nullptr && world.rank() == 0) file.open(path);
    file << '.' << std::flush;
    // The others end well, as a launcher would stop rank 0 at their failure, before it has printed.
    RunResult own = work(world);
    if (world.rank() == 0) result = std::move(own);
    if (file.is_open()) file << std::exchange(result.text, "");
  });
  if (joined == ranks) return result;
  throw Unavailable(fmt::format(
      "{} processes were started, but MPI joined {}: the launcher and this build's MPI differ",
      ranks, joined));
}

}  // namespace tokenyard
