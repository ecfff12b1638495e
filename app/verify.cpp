#include "app/verify.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/remote.h"
#include "core/require.h"
#include "io/capture_file.h"
#include "io/output.h"
#include "io/report_parts.h"
#include "io/verify_json.h"
#include "io/verify_report.h"
#include "oracle/recipes.h"
#include "reference/contracts/contract.h"

namespace tokenyard {
namespace {

namespace fs = std::filesystem;

constexpr const char* unshrunk = "no: the run stopped on a smaller case";

std::string contract_of(std::string_view operation) {
  return std::string(operation.substr(0, operation.find('.')));
}

std::set<std::string> contracts_of(const std::vector<std::string>& names) {
  std::set<std::string> all;
  for (const std::string& name : names)
    all.insert(contract_of(find_named(operations(), name, "operation").name));
  return all;
}

/// How a command that runs the same backend again begins.
std::string command_start(const Launcher& launcher, const VerifyRequest& request) {
  std::string start;
  for (const std::string& word : launcher.program) start += shell_word(word) + " ";
  const bool is_usual = request.time_limit == VerifyRequest().time_limit;
  return fmt::format("{}verify --backend {}{}", start, shell_word(request.backend),
                     is_usual ? "" : fmt::format(" --time-limit {}", request.time_limit));
}

/// For a case that was not saved.
std::string rerun_options(const VerifyRequest& request, const CaseResult& result, Index ranks) {
  if (!request.replay.empty()) return " --replay " + shell_word(request.replay);
  std::string only;
  for (const std::string& part :
       result.variant == "verify" ? request.only : std::vector{result.variant + "/" + result.name})
    only += " --case " + shell_word(part);
  return fmt::format(" --ranks {} --ranks-per-node {} --seed {}{}{}", ranks, result.ranks_per_node,
                     request.seed, only, request.is_long ? " --long" : "");
}

/// The cases that the user asked for, whatever the backend serves.
std::vector<Problem> requested_problems(const VerifyRequest& request, Index ranks) {
  std::vector<Problem> all;
  std::set<std::string> unmatched(request.only.begin(), request.only.end());
  const auto is_wanted = [&](const std::string& name) {
    const auto is_in_name = [&](const std::string& part) {
      return name.find(part) != std::string::npos;
    };
    std::erase_if(unmatched, is_in_name);
    return request.only.empty() || std::ranges::any_of(request.only, is_in_name);
  };
  for (const Variant& variant : variants()) {
    if (!request.contract.empty() && variant.contract() != request.contract) continue;
    for (Index size = ranks; size > 0; --size) {
      const Index wanted = variant.sums_by_node ? request.ranks_per_node.value_or(size) : ranks;
      if (ranks % size != 0 || size != wanted) continue;
      for (Problem& problem : problems_of(variant, {ranks, size, request.seed, request.is_long})) {
        if (is_wanted(variant.name + "/" + problem.name)) all.push_back(std::move(problem));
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
  for (const Variant& variant : variants()) contracts.insert(variant.contract());
  if (!request.contract.empty() && !contracts.contains(request.contract)) {
    throw InputError(
        unknown_name("contract", request.contract, {contracts.begin(), contracts.end()}));
  }
  check_outputs({request.junit}, {request.replay, request.backend});
}

/// Rank 0's part.
class Conductor {
 public:
  Conductor(const VerifyRequest& request, std::string command, Executor& executor,
            const Board& board)
      : request_(request), command_(std::move(command)), executor_(executor), board_(board) {}

  void run(const std::vector<Problem>& problems, const Backend::Description& backend, Index ranks) {
    const std::set<std::string> served = contracts_of(backend.operations);
    VerifyReport report{backend.name,  backend.runs_on,      ranks,
                        request_.seed, std::ssize(problems), backend.omitted_outputs};
    for (const Operation& operation : operations()) {
      const std::string contract = contract_of(operation.name);
      const bool is_asked =
          request_.contract.empty() ? served.contains(contract) : contract == request_.contract;
      if (is_asked && !executor_.serves(operation.name))
        report.unchecked.emplace_back(operation.name);
    }
    board_.append(journal_line(report));
    for (Index place = 0; place < std::ssize(problems); ++place) {
      const Problem& problem = problems[place];
      put_text(board_.progress(), fmt::format("{} of {}: {}/{}", place + 1, problems.size(),
                                              problem.variant, problem.name));
      board_.append(journal_line(place, {problem.variant, problem.name, problem.ranks_per_node}));
      const Trial trial = run_case(executor_, problem);

      board_.append(journal_line(place, trial.result));
      if (trial.failed_call && is_new(trial.result.failure)) explain(place, problem, trial);
    }
  }

 private:
  /// A few failures are worth shrinking. The rest mostly repeat them.
  bool is_new(const Failure& failure) {
    return explained_.size() < 3 && explained_.emplace(failure.operation, failure.cause).second;
  }

  /// The failure is saved first as it is, since a smaller case may crash the backend.
  void explain(Index place, const Problem& problem, const Trial& trial) {
    CaseResult result = trial.result;
    if (request_.replay.empty()) result.failure.small_case = unshrunk;
    board_.append(journal_line(place, saved(result, problem, *trial.failed_call)));
    if (!request_.replay.empty()) return;
    const Shrunk small = shrink(executor_, problem, trial);
    result.failure = small.trial.result.failure;
    result.failure.small_case =
        small.fails_again ? "to " + size_text(small.problem)
                          : "no: it did not fail again when run once more, so it is intermittent";
    board_.append(journal_line(place, saved(result, small.problem, *small.trial.failed_call)));
  }

  CaseResult saved(CaseResult result, const Problem& problem, Capture capture) const {
    std::string name = fmt::format("{}-{}-{}x{}.safetensors", problem.variant, problem.name,
                                   problem.ranks / problem.ranks_per_node, problem.ranks_per_node);
    std::ranges::replace(name, '/', '-');
    const std::string path =
        request_.replay.empty() ? (fs::path(request_.save_to) / name).string() : request_.replay;
    result.failure.capture = path;
    result.failure.replay = fmt::format("{} --replay {}", command_, shell_word(path));
    if (!request_.replay.empty()) return result;
    capture.source = "verify, on the backend " + request_.backend;
    capture.test_case = problem_text(problem);
    try {
      std::error_code ignored;
      fs::create_directories(request_.save_to, ignored);
      write_capture(path, capture);
    } catch (const InputError& error) {
      result.failure.capture = "";
      result.failure.explanation += fmt::format(" (not saved: {})", error.what());
      result.failure.replay = command_ + rerun_options(request_, result, problem.ranks);
    }
    return result;
  }

  const VerifyRequest& request_;
  std::string command_;
  Executor& executor_;
  const Board& board_;
  std::set<std::pair<std::string, std::string>> explained_;
};

/// Blames the case that was running.
void add_stop(VerifyReport& report, const std::optional<Stop>& stop, const VerifyRequest& request,
              const std::string& command) {
  const bool was_running = !report.cases.empty() && report.cases.back().status == "running";
  if (!stop && !was_running && report.not_run() == 0 && !report.backend.empty()) return;
  const Stop cause = stop.value_or(Stop{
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
  CaseResult& last = report.cases.back();
  last.status = "failed";
  last.failure = {cause.activity, cause.cause, cause.explanation};
  last.failure.replay = command + rerun_options(request, last, report.ranks);
}

}  // namespace

Subject find_backend(const std::string& name) {
  if (name == "mpi") return {make_mpi_backend, mpi_launcher()};
  if (name == "cuda") return {make_cuda_backend, mpi_launcher()};
  if (name == "cuda-host") return {make_cuda_host_backend, mpi_launcher()};
  std::error_code ignored;
  const bool is_file = fs::is_regular_file(name, ignored);
  if (name.ends_with(".py"))
    throw InputError({name}, "name the backend in it too, as in " + quote(name + ":MyBackend"));
  if (is_file) return {[name](Group& group) { return load_plugin(name, group); }, mpi_launcher()};
  if (name.find(':') != std::string::npos) {
    throw Unavailable(quote(name) +
                      " names Python code, and this program has no Python; the tokenyard command "
                      "that pip installs has");
  }
  if (name.find_first_of("./") != std::string::npos)
    throw InputError({name}, "there is no such plug-in");
  throw InputError(unknown_name("backend", name, {"mpi", "cuda", "cuda-host"}));
}

std::vector<Problem> planned_cases(const VerifyRequest& request, Index ranks,
                                   const std::vector<std::string>& operations) {
  check_request(request, ranks);
  const std::set<std::string> served = contracts_of(operations);
  std::vector<Problem> problems = requested_problems(request, ranks);
  std::erase_if(problems, [&](const Problem& problem) {
    return request.contract.empty() &&
           !served.contains(problem.variant.substr(0, problem.variant.find('/')));
  });
  return problems;
}

int verify(const Subject& subject, const VerifyRequest& request,
           const std::vector<std::string>& arguments) {
  std::vector<Problem> problems;
  if (!request.replay.empty()) {
    const std::string text = read_capture({request.replay}).test_case;
    try {
      problems = {parse_problem(text)};
      params_of(problems[0]);
    } catch (const InputError& cause) {
      throw InputError({request.replay}, cause.what());
    }
  }
  const std::optional<Index> launched = subject.launcher.launched;
  const Index ranks =
      problems.empty() ? request.ranks.value_or(launched.value_or(4)) : problems[0].ranks;
  require(launched.value_or(ranks) == ranks, "--ranks is {}, but the launcher started {}", ranks,
          launched.value_or(0));
  check_request(request, ranks);
  const std::string command = command_start(subject.launcher, request);

  const auto work = [&](Group& group, const Board& board) {
    board.enter(group.rank(), "loading the backend");
    const std::unique_ptr<Backend> backend = subject.make_backend(group);
    board[group.rank()].state = Board::State::idle;
    if (group.rank() == 0) {
      const std::unique_ptr<Executor> executor = make_executor(*backend, group, board);
      const Backend::Description own = backend->describe();
      Conductor(request, command, *executor, board)
          .run(problems.empty() ? planned_cases(request, ranks, own.operations) : problems, own,
               ranks);
    } else {
      serve(*backend, group, board);
    }
    board.enter(group.rank(), "unloading the backend");
  };
  const RunResult result = run_on_ranks(subject.launcher, ranks,
                                        static_cast<double>(request.time_limit), arguments, work);
  if (!result.reports) return result.status;
  VerifyReport report = read_journal(result.journal);
  std::optional<Stop> stop = result.stop;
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

}  // namespace tokenyard
