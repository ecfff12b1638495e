#include "app/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/record.h"
#include "backends/kernels/kernel_backend.h"
#include "backends/mpi/launch.h"
#include "io/output.h"
#include "io/verify_report.h"
#include "oracle/compare.h"

namespace tokenyard {
namespace {

Index rank_count(const VerifyRequest& request) {
  const std::optional<Index> launched = launched_ranks();
  const Index ranks = request.ranks.value_or(launched.value_or(4));
  if (launched && ranks != *launched) {
    throw InputError(fmt::format("--ranks is {}, but the launcher started {}", ranks, *launched));
  }
  if (ranks < 1 || ranks > max_verify_ranks) {
    throw InputError(fmt::format("verify runs on 1 to {} ranks, not {}", max_verify_ranks, ranks));
  }
  return ranks;
}

std::vector<Index> node_sizes(const VerifyRequest& request, Index ranks) {
  std::vector<Index> sizes;
  for (Index size = ranks; size > 0; --size) {
    if (ranks % size == 0 && request.ranks_per_node.value_or(size) == size) sizes.push_back(size);
  }
  if (sizes.empty()) {
    throw InputError(fmt::format("{} ranks do not make whole nodes of {}", ranks,
                                 request.ranks_per_node.value_or(0)));
  }
  return sizes;
}

/// Rank 0 checks each call, and tells the others whether to go on.
CaseResult run_case(Backend& backend, Group& group, const Case& one, Index ranks_per_node) {
  CaseResult result{one.name, ranks_per_node};
  const std::vector<std::string> served = backend.describe().operations;
  std::vector<RankCall> calls;
  backend.open(group, one.params);
  for (const Step& step : one.steps) {
    if (std::ranges::count(served, step.operation) == 0) {
      result.failure = "the backend does not serve " + step.operation;
      break;
    }
    calls.push_back(step.prepare(group.rank(), calls));
    const Capture capture = record(backend, group, step, one.params, calls.back());
    const Verdict verdict = group.rank() == 0 ? check(capture) : Verdict{};
    ++result.calls;
    result.compared += verdict.compared;
    if (all_to_all(group, Cargo::control, std::vector(group.size(), verdict.wrong))[0] == 0)
      continue;
    result.failure =
        fmt::format("{}, {}; wrong values: {} of {}", step.operation,
                    verdict.first_difference.value_or(""), verdict.wrong, verdict.compared);
    break;
  }
  backend.close();
  return result;
}

}  // namespace

std::unique_ptr<Backend> make_backend(const std::string& name) {
  if (name != "mpi") throw InputError(unknown_name("backend", name, {"mpi"}));
  return make_kernel_backend(name);
}

int verify(Backend& backend, const VerifyRequest& request,
           const std::vector<std::string>& arguments) {
  const Suite suite = find_named(suites(), request.contract, "contract");
  const Index ranks = rank_count(request);
  const std::vector<Index> sizes = node_sizes(request, ranks);
  const RunResult result = run_on_ranks(ranks, arguments, [&](Group& group) {
    VerifyReport report{backend.describe().name, request.contract, ranks, request.seed, {}};
    for (const Index size : sizes) {
      for (const Case& one : suite.cases({ranks, size, request.seed})) {
        report.cases.push_back(run_case(backend, group, one, size));
      }
    }
    return RunResult{report.failed() == 0 ? 0 : 1, verify_text(report)};
  });
  print_result(result.text);
  return result.status;
}

}  // namespace tokenyard
