#include "app/commands/verify.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/commands/registry.h"
#include "app/commands/remote_executor.h"
#include "app/files/output.h"
#include "app/formats/capture.h"
#include "app/reports/parts.h"
#include "app/reports/verify.h"
#include "core/require.h"
#include "oracle/case_generators.h"
#include "reference/contracts/contract.h"

namespace tokenyard::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* unshrunk = "no: the run stopped on a smaller case";

std::string contract_of(std::string_view operation) {
  return std::string(operation.substr(0, operation.find('.')));
}

std::set<std::string> contracts_of(const std::vector<std::string>& names) {
  std::set<std::string> all;
  for (const std::string& name : names)
    all.insert(contract_of(find_named(reference::operations(), name, "operation").name));
  return all;
}

/// How a command that runs the same backend again begins.
std::string command_start(const backends::Launcher& launcher, const VerifyRequest& request) {
  std::string start;
  for (const std::string& word : launcher.program) start += shell_word(word) + " ";
  const bool is_usual = request.time_limit == VerifyRequest().time_limit;
  return fmt::format("{}verify --backend {}{}", start, shell_word(request.backend),
                     is_usual ? "" : fmt::format(" --time-limit {}", request.time_limit));
}

/// For a case that was not saved.
std::string rerun_options(const VerifyRequest& request, const oracle::CaseResult& result,
                          Index ranks) {
  if (!request.replay.empty()) return " --replay " + shell_word(request.replay);
  std::string only;
  for (const std::string& part :
       result.variant == "verify" ? request.only : std::vector{result.variant + "/" + result.name})
    only += " --case " + shell_word(part);
  return fmt::format(" --ranks {} --ranks-per-node {} --seed {}{}{}", ranks, result.ranks_per_node,
                     request.seed, only, request.is_long ? " --long" : "");
}

/// The cases that the user asked for, whatever the backend serves.
std::vector<oracle::TestCase> requested_cases(const VerifyRequest& request, Index ranks) {
  std::vector<oracle::TestCase> all;
  std::set<std::string> unmatched(request.only.begin(), request.only.end());
  const auto is_wanted = [&](const std::string& name) {
    const auto is_in_name = [&](const std::string& part) {
      return name.find(part) != std::string::npos;
    };
    std::erase_if(unmatched, is_in_name);
    return request.only.empty() || std::ranges::any_of(request.only, is_in_name);
  };
  for (const oracle::Variant& variant : oracle::variants()) {
    if (!request.contract.empty() && variant.contract() != request.contract) continue;
    for (Index size = ranks; size > 0; --size) {
      const Index wanted = variant.sums_by_node ? request.ranks_per_node.value_or(size) : ranks;
      if (ranks % size != 0 || size != wanted) continue;
      for (oracle::TestCase& test_case :
           cases_of(variant, {ranks, size, request.seed, request.is_long})) {
        if (is_wanted(variant.name + "/" + test_case.name)) all.push_back(std::move(test_case));
      }
    }
  }
  if (!unmatched.empty()) {
    throw InputError(fmt::format("no case has {} in its name{}", quote(*unmatched.begin()),
                                 request.is_long ? "" : "; some need --long"));
  }
  return all;
}

void check_request(const VerifyRequest& request, Index ranks) {
  require(ranks <= max_verify_ranks, "verify runs on 1 to {} ranks, not {}", max_verify_ranks,
          ranks);
  require(ranks % request.ranks_per_node.value_or(1) == 0, "{} ranks do not make whole nodes of {}",
          ranks, request.ranks_per_node.value_or(0));
  std::set<std::string> contracts;
  for (const oracle::Variant& variant : oracle::variants()) contracts.insert(variant.contract());
  if (!request.contract.empty() && !contracts.contains(request.contract)) {
    throw InputError(
        unknown_name("contract", request.contract, {contracts.begin(), contracts.end()}));
  }
  check_outputs({request.junit}, {request.replay, request.backend});
}

/// Rank 0's part.
class SuiteRunner {
 public:
  SuiteRunner(const VerifyRequest& request, std::string command, oracle::Executor& executor,
              const backends::RankStatusTable& rank_table)
      : request_(request),
        command_(std::move(command)),
        executor_(executor),
        rank_table_(rank_table) {}

  void run(const std::vector<oracle::TestCase>& test_cases,
           const backends::Backend::Description& backend, Index ranks) {
    const std::set<std::string> served = contracts_of(backend.operations);
    oracle::VerifyReport report{backend.name,  backend.runs_on,        ranks,
                                request_.seed, std::ssize(test_cases), backend.omitted_outputs};
    for (const reference::Operation& operation : reference::operations()) {
      const std::string contract = contract_of(operation.name);
      const bool is_asked =
          request_.contract.empty() ? served.contains(contract) : contract == request_.contract;
      if (is_asked && !executor_.serves(operation.name))
        report.unchecked.emplace_back(operation.name);
    }
    rank_table_.append(journal_line(report));
    for (Index place = 0; place < std::ssize(test_cases); ++place) {
      const oracle::TestCase& test_case = test_cases[place];
      backends::put_text(rank_table_.progress(),
                         fmt::format("{} of {}: {}/{}", place + 1, test_cases.size(),
                                     test_case.variant, test_case.name));
      rank_table_.append(
          journal_line(place, {test_case.variant, test_case.name, test_case.ranks_per_node}));
      const oracle::Trial trial = run_case(executor_, test_case);

      rank_table_.append(journal_line(place, trial.result));
      if (trial.failed_call && is_new(trial.result.failure)) explain(place, test_case, trial);
    }
  }

 private:
  /// A few failures are worth shrinking. The rest mostly repeat them.
  bool is_new(const oracle::Failure& failure) {
    return explained_.size() < 3 && explained_.emplace(failure.operation, failure.cause).second;
  }

  /// The failure is saved first as it is, since a smaller case may crash the backend.
  void explain(Index place, const oracle::TestCase& test_case, const oracle::Trial& trial) {
    oracle::CaseResult result = trial.result;
    if (request_.replay.empty()) result.failure.small_case = unshrunk;
    rank_table_.append(journal_line(place, saved(result, test_case, *trial.failed_call)));
    if (!request_.replay.empty()) return;
    const oracle::Shrunk small = shrink(executor_, test_case, trial);
    result.failure = small.trial.result.failure;
    result.failure.small_case =
        small.fails_again ? "to " + size_text(small.test_case)
                          : "no: it did not fail again when run once more, so it is intermittent";
    rank_table_.append(
        journal_line(place, saved(result, small.test_case, *small.trial.failed_call)));
  }

  oracle::CaseResult saved(oracle::CaseResult result, const oracle::TestCase& test_case,
                           Capture capture) const {
    std::string name =
        fmt::format("{}-{}-{}x{}.safetensors", test_case.variant, test_case.name,
                    test_case.ranks / test_case.ranks_per_node, test_case.ranks_per_node);
    std::ranges::replace(name, '/', '-');
    const std::string path =
        request_.replay.empty() ? (fs::path(request_.save_to) / name).string() : request_.replay;
    result.failure.capture = path;
    result.failure.replay = fmt::format("{} --replay {}", command_, shell_word(path));
    if (!request_.replay.empty()) return result;
    capture.source = "verify, on the backend " + request_.backend;
    capture.test_case = case_text(test_case);
    try {
      std::error_code ignored;
      fs::create_directories(request_.save_to, ignored);
      write_capture(path, capture);
    } catch (const InputError& error) {
      result.failure.capture = "";
      result.failure.explanation += fmt::format(" (not saved: {})", error.what());
      result.failure.replay = command_ + rerun_options(request_, result, test_case.ranks);
    }
    return result;
  }

  const VerifyRequest& request_;
  std::string command_;
  oracle::Executor& executor_;
  const backends::RankStatusTable& rank_table_;
  std::set<std::pair<std::string, std::string>> explained_;
};

/// Blames the case that was running.
void add_stop(oracle::VerifyReport& report, const std::optional<backends::Stop>& stop,
              const VerifyRequest& request, const std::string& command) {
  const bool was_running = !report.cases.empty() && report.cases.back().status == "running";
  if (!stop && !was_running && report.not_run() == 0 && !report.backend.empty()) return;
  const backends::Stop cause = stop.value_or(backends::Stop{
      "crash",
      "the launcher ended the run; if another rank failed, its message is on standard error", ""});
  if (report.backend.empty())
    report = {request.backend, "nothing, as it did not start", report.ranks, request.seed};
  if (!was_running) {
    const bool was_shrinking =
        !report.cases.empty() && report.cases.back().failure.small_case == unshrunk;
    report.cases.push_back(
        {"verify", was_shrinking ? "shrinking" : "loading-or-unloading", report.ranks});
    ++report.planned;
  }
  oracle::CaseResult& last = report.cases.back();
  last.status = "failed";
  last.failure = {cause.activity, cause.cause, cause.explanation};
  last.failure.replay = command + rerun_options(request, last, report.ranks);
}

}  // namespace

BackendUnderTest find_backend(const std::string& name) {
  const NameList built_in = {"mpi", "cuda", "cuda-host"};
  if (std::ranges::count(built_in, name) > 0)
    return {std::bind_front(backends::make_built_in, name), backends::usual_launcher()};
  std::error_code ignored;
  const bool is_file = fs::is_regular_file(name, ignored);
  if (name.ends_with(".py"))
    throw InputError({name}, "name the backend in it too, as in " + quote(name + ":MyBackend"));
  if (is_file) {
    const bool needs_mpi = backends::launched_ranks() || backends::plugin_uses_mpi(name);
    return {[name](backends::Group& group) { return load_plugin(name, group); },
            needs_mpi ? backends::mpi_launcher() : backends::usual_launcher()};
  }
  if (name.find(':') != std::string::npos) {
    throw Unavailable(quote(name) +
                      " names Python code, and this program has no Python; the tokenyard command "
                      "that pip installs has");
  }
  if (name.find_first_of("./") != std::string::npos)
    throw InputError({name}, "there is no such plug-in");
  throw InputError(unknown_name("backend", name, built_in));
}

std::vector<oracle::TestCase> planned_cases(const VerifyRequest& request, Index ranks,
                                            const std::vector<std::string>& operations) {
  check_request(request, ranks);
  const std::set<std::string> served = contracts_of(operations);
  std::vector<oracle::TestCase> test_cases = requested_cases(request, ranks);
  std::erase_if(test_cases, [&](const oracle::TestCase& test_case) {
    return request.contract.empty() &&
           !served.contains(test_case.variant.substr(0, test_case.variant.find('/')));
  });
  return test_cases;
}

int verify(const BackendUnderTest& under_test, const VerifyRequest& request,
           const std::vector<std::string>& arguments) {
  std::vector<oracle::TestCase> test_cases;
  if (!request.replay.empty()) {
    const std::string text = read_capture({request.replay}).test_case;
    at_place({request.replay}, [&] { params_of(test_cases.emplace_back(parse_case(text))); });
  }
  const std::optional<Index> launched = under_test.launcher.launched;
  const Index ranks =
      test_cases.empty() ? request.ranks.value_or(launched.value_or(4)) : test_cases[0].ranks;
  require(launched.value_or(ranks) == ranks, "--ranks is {}, but the launcher started {}", ranks,
          launched.value_or(0));
  check_request(request, ranks);
  const std::string command = command_start(under_test.launcher, request);

  const auto work = [&](backends::Group& group, const backends::RankStatusTable& rank_table) {
    rank_table.enter(group.rank(), "loading the backend");
    const std::unique_ptr<backends::Backend> backend = under_test.make_backend(group);
    rank_table[group.rank()].state = backends::RankStatusTable::State::idle;
    if (group.rank() == 0) {
      const std::unique_ptr<oracle::Executor> executor = make_executor(*backend, group, rank_table);
      const backends::Backend::Description own = backend->describe();
      SuiteRunner(request, command, *executor, rank_table)
          .run(test_cases.empty() ? planned_cases(request, ranks, own.operations) : test_cases, own,
               ranks);
    } else {
      serve(*backend, group, rank_table);
    }
    rank_table.enter(group.rank(), "unloading the backend");
  };
  const backends::RunResult result = run_on_ranks(
      under_test.launcher, ranks, static_cast<double>(request.time_limit), arguments, work);
  if (!result.reports) return result.status;
  oracle::VerifyReport report = read_journal(result.journal);
  std::optional<backends::Stop> stop = result.stop;
  if (stop && (stop->cause == "unavailable" || stop->cause == "bad-input")) {
    // Once a case has been judged, that must not be lost.
    const bool is_early = report.count("passed") + report.count("failed") == 0;
    if (is_early && stop->cause == "unavailable") throw Unavailable(stop->explanation);
    if (is_early) throw InputError(stop->explanation);
    stop->cause = "error";
  }
  report.ranks = ranks;
  add_stop(report, stop, request, command);
  print_result(request.as_json ? verify_json(report) : verify_text(report));
  if (!request.junit.empty()) write_file(request.junit, {verify_junit(report)});
  return report.passed() ? fine : failed;
}

Command verify_command(const Invocation& invocation) {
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
       integer_option("--seed", request->seed, 0, sim::max_seed, "Seed of the cases (default: 1)"),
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
        const BackendUnderTest* under_test = invocation.under_test;
        return verify(under_test != nullptr ? *under_test : find_backend(request->backend),
                      *request, invocation.words);
      }};
}

}  // namespace tokenyard::app
