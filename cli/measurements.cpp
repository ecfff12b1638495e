// The commands that take in a cluster's own files and times, and the one that tunes for it.
#include <iostream>

#include "app/calibrate.h"
#include "app/files.h"
#include "app/tune.h"
#include "cli/commands.h"

namespace tokenyard {
namespace {

Argument output_option(std::string& path, const std::string& what) {
  return {"-o,--output", &path, "FILE", "Write the " + what + " here, not to standard output"};
}

std::vector<Argument> arguments_of(MeasurementsRequest& request,
                                   const std::vector<Argument>& more) {
  std::vector<Argument> all = {
      {"MEASUREMENTS", &request.paths, "", "Logs of nccl-tests or DeepEP, or CSV files of times",
       true},
      {"--topology", &request.topology, "NAME|PATH",
       "Your own topology: for the rows of its GPU, and its calibration for all rows"},
      settings_option(request.settings, "Give a column that a log lacks, as in ranks=16")};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Command inspect_command() {
  const auto file = std::make_shared<std::string>();
  const auto as_json = std::make_shared<bool>();
  return {
      "inspect",
      "Show how a file is understood, and what it does not say",
      {{"FILE", file.get(), "",
        "A config.json, topology file, log, load dump, or a file or preset of tokenyard's", true},
       json_option(*as_json)},
      [=] {
        inspect_file(*file, *as_json, std::cerr);
        return fine;
      }};
}

Command import_command() {
  const auto request = std::make_shared<ImportRequest>();
  return {
      "import",
      "Turn files that describe a cluster into a topology",
      {{"FILE", &request->paths, "",
        "nvidia-smi topo -m, NCCL topology XML, Slurm's topology.conf: at most one of each", true},
       {"--base", &request->base, "NAME|PATH",
        "The topology that gives the GPU, such as h200 (default: a preset that fits)"},
       output_option(request->output, "topology")},
      [=] {
        import_files(*request, std::cerr);
        return fine;
      }};
}

Command validate_command() {
  const auto request = std::make_shared<MeasurementsRequest>();
  const auto as_csv = std::make_shared<bool>();
  return {"validate", "Set measured times beside expected ones, and say if they are normal",
          arguments_of(*request, {format_option<bool>(*as_csv, {{"text", false}, {"csv", true}})}),
          [=] {
            validate_files(*request, *as_csv, std::cerr);
            return fine;
          }};
}

Command calibrate_command() {
  const auto request = std::make_shared<MeasurementsRequest>();
  const auto output = std::make_shared<std::string>();
  const auto left_out = std::make_shared<std::string>();
  return {"calibrate", "Fit the constants to measured times, and write a topology",
          arguments_of(*request, {output_option(*output, "topology"),
                                  {"--left-out", left_out.get(), "FILE",
                                   "Also write the cross-validated predictions as CSV"}}),
          [=] {
            calibrate_files(*request, *output, *left_out, std::cerr);
            return fine;
          }};
}

Command tune_command() {
  const auto request = std::make_shared<TuneRequest>();
  return {"tune",
          "Write MSCCL++'s tuned-config file from predicted times",
          {{"TOPOLOGY", &request->topology, "", "A YAML file, or a preset such as h100", true},
           integer_option("--ranks", request->ranks, 2, 72,
                          "GPUs of one NVLink domain (default: a node's)"),
           {"--sku", &request->sku, "NAME",
            "The GPU's name as nvidia-smi shows it (default: from gpu.name, or any)"},
           {"--symmetric-memory", &request->symmetric_memory, "",
            "The buffers are symmetric, which allows nvls_zero_copy"},
           output_option(request->output, "file")},
          [=] {
            tune(*request);
            return fine;
          }};
}

}  // namespace

std::vector<Command> measurement_commands() {
  return {inspect_command(), import_command(), validate_command(), calibrate_command(),
          tune_command()};
}

}  // namespace tokenyard
