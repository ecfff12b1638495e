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
#include <system_error>

#include "backends/mpi/world.h"
#include "core/error.h"

namespace tokenyard {
namespace {

// mpirun's own failures and a failed check both end in status 1. So the ranks that this program
// starts write to the file that this variable names, to show that they ran.
constexpr const char* sign_of_life = "TOKENYARD_RANKS_STARTED";

Index integer_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtoll(value, nullptr, 10);
}

[[noreturn]] void become_mpirun(std::vector<std::string> command, const std::string& sign) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setenv(sign_of_life, sign.c_str(), 1);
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

int start_ranks(Index ranks, const std::vector<std::string>& arguments) {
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
  const int sign = memfd_create(sign_of_life, MFD_CLOEXEC);
  const std::string sign_path = fmt::format("/proc/{}/fd/{}", getpid(), sign);
  const pid_t child = sign < 0 ? -1 : fork();
  if (child == 0) become_mpirun(std::move(command), sign_path);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    throw Unavailable("cannot start mpirun: " + std::generic_category().message(errno));
  }
  const bool ran = lseek(sign, 0, SEEK_END) > 0;
  close(sign);
  if (!ran) {
    throw Unavailable(
        "mpirun did not start the ranks; Open MPI's is needed (on Debian: openmpi-bin)");
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) < 128) return WEXITSTATUS(status);
  fmt::print(stderr, "a rank was ended by signal {}\n",
             WIFEXITED(status) ? WEXITSTATUS(status) - 128 : WTERMSIG(status));
  return aborted_status;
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

int run_on_ranks(Index ranks, const std::vector<std::string>& arguments,
                 const std::function<int(Group&)>& work) {
  require_mpi();
  if (!launched_ranks() && std::getenv(sign_of_life) == nullptr)
    return start_ranks(ranks, arguments);

  Index joined = 0;
  const int status = run_in_world([&](Group& world) {
    joined = world.size();
    if (joined != ranks) return 0;
    if (const char* sign = std::getenv(sign_of_life)) std::ofstream(sign) << '.';
    return work(world);
  });
  if (joined == ranks) return status;
  throw Unavailable(fmt::format(
      "{} processes were started, but MPI joined {}: the launcher and this build's MPI differ",
      ranks, joined));
}

}  // namespace tokenyard
