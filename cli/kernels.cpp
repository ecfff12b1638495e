// The commands of a kernel's author.
#include <iostream>

#include "app/check.h"
#include "app/verify.h"
#include "cli/commands.h"

namespace tokenyard {
namespace {

Command verify_command(const std::vector<std::string>& words, const Subject* subject) {
  const auto request = std::make_shared<VerifyRequest>();
  return {
      "verify",
      "Check a backend against the reference, bit for bit",
      {{"--backend", &request->backend, "NAME|PATH",
        "mpi, cuda, cuda-host, a plug-in, or Python code as file.py:Class", true},
       integer_option("--ranks", request->ranks, 1, max_verify_ranks,
                      "Processes to start (default: 4, or those of your mpirun, srun or torchrun)"),
       integer_option("--ranks-per-node", request->ranks_per_node, 1, max_verify_ranks,
                      "Node size, which sets the order of sums (default: each divisor)"),
       {"--contract", &request->contract, "NAME",
        "Only this contract (default: all that the backend serves)"},
       {"--case", &request->only, "TEXT",
        "Only the cases with this in their names; may be repeated"},
       integer_option("--seed", request->seed, 0, max_seed, "Seed of the cases (default: 1)"),
       {"--long", &request->is_long, "", "Add thousands of rounds, and buffers past 2^31 elements"},
       integer_option("--time-limit", request->time_limit, 1, 86400,
                      "Seconds after which a call counts as hung (default: 60)"),
       {"--save-to", &request->save_to, "FOLDER",
        "Where failures are saved (default: tokenyard-failures)"},
       {"--replay",
        &request->replay,
        "FILE",
        "Run the case of a saved failure, and no other",
        false,
        {"--ranks", "--ranks-per-node", "--contract", "--case", "--seed", "--long"}},
       {"--junit", &request->junit, "FILE", "Also write the result as JUnit XML"},
       json_option(request->as_json)},
      [=] {
        return verify(subject != nullptr ? *subject : find_backend(request->backend), *request,
                      words);
      }};
}

Command check_command() {
  const auto request = std::make_shared<CheckRequest>();
  return {"check",
          "Check recorded calls against the reference",
          {{"CAPTURE", &request->paths, "",
            "Safetensors files: one for each call, or one for each rank of a call", true},
           {"--write-expected", [=](const std::string& path) { request->write_expected = path; },
            "FILE", "Also write the inputs with the reference's outputs, as a capture"},
           json_option(request->as_json)},
          [=] { return check_files(*request, std::cerr); }};
}

}  // namespace

std::vector<Command> kernel_commands(const std::vector<std::string>& words,
                                     const Subject* subject) {
  return {verify_command(words, subject), check_command()};
}

}  // namespace tokenyard
