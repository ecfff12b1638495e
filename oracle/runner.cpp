#include "oracle/runner.h"

#include <chrono>
#include <utility>

#include "core/memory.h"
#include "oracle/case_generators.h"
#include "oracle/description.h"
#include "oracle/diagnose.h"
#include "reference/contracts/contract.h"

namespace tokenyard::oracle {
namespace {

/// Ends a case from inside a variant's calls.
struct Stopped : std::exception {};

/// The bytes of the fullest tensor. Each rank may have room for as much, three times over, and the
/// backend and the check hold about five more.
double heaviest_tensor(const TestCase& test_case) {
  const Variant variant = find_named(variants(), test_case.variant, "variant");
  const Index rows = test_case.ranks * test_case.max_tokens *
                     (variant.has_row_for_each_slot ? test_case.top_k : 1);
  return static_cast<double>(rows * test_case.hidden) * (variant.name.ends_with("/bytes") ? 1 : 2);
}

class CaseRun {
 public:
  CaseRun(Executor& executor, const TestCase& test_case)
      : executor_(executor),
        test_case_(test_case),
        trial_{{test_case.variant, test_case.name, test_case.ranks_per_node}} {}

  Trial run() {
    const Params params = description_of(test_case_);
    if (const auto limit = violated_constraint(test_case_)) return skipped(*limit);
    if (const auto limit = executor_.refuse(params))
      return skipped("the backend says: " + printable(*limit));
    try {
      require_memory(static_cast<double>(5 + 3 * test_case_.ranks) * heaviest_tensor(test_case_),
                     "the case");
    } catch (const InputError& error) {
      return skipped(error.what());
    }
    try {
      if (const auto failure = executor_.open(params)) stop("open", nullptr, *failure);
      make_calls();
      trial_.result.status = "passed";
      if (trial_.result.calls == 0) skipped(std::string(nothing_served));
    } catch (const Stopped&) {
      trial_.result.status = "failed";
    } catch (const InputError& error) {
      skipped(error.what());
    }
    executor_.close();
    return trial_;
  }

 private:
  Trial skipped(std::string reason) {
    trial_.result.status = "skipped";
    trial_.result.reason = std::move(reason);
    return trial_;
  }

  /// A call that has not returned has no outputs to save.
  [[noreturn]] void stop(const std::string& operation, const Recorded& call, Failure failure) {
    if (failure.cause == "declined")
      throw InputError("the backend says: " + printable(failure.explanation));
    trial_.failed_call = failure.cause == "error" ? nullptr : call;
    trial_.result.failure = std::move(failure);
    trial_.result.failure.operation = operation;
    throw Stopped();
  }

  void make_calls() {
    const Variant variant = find_named(variants(), test_case_.variant, "variant");
    std::vector<std::function<void()>> pending;
    for (Index round = 0; round < std::ssize(test_case_.rounds); ++round) {
      pending.push_back(variant.start(
          {test_case_, round,
           [this](Index handle, Capture capture) { return call(handle, std::move(capture)); },
           [this](const Recorded& call, Failure failure) {
             stop(call->operation, call, std::move(failure));
           },
           stated_}));
      if (test_case_.overlaps && round + 1 < std::ssize(test_case_.rounds)) continue;
      for (const auto& finish : std::exchange(pending, {})) finish();
      if (trial_.result.calls == 0) return;
    }
  }

  /// Each output gets the most rows that it may have. Returns the reference's for the omitted ones.
  std::vector<Named<Tensor>> allocate_outputs(Capture& capture, bool is_served) const {
    reference::Answer right = reference::answer(capture, {.needs_bounds = false});
    std::erase_if(capture.params, [&](const auto& entry) {
      return !is_served || std::ranges::count(right.unread_params, entry.first) > 0;
    });
    std::vector<Named<Tensor>> stand_ins(capture.ranks.size());
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
      for (const auto& [name, expected] : right.ranks[right.common ? 0 : rank]) {
        Shape shape = expected.tensor.shape();
        shape[0] = expected.max_rows.value_or(shape[0]);
        const bool stands_in = !is_served || executor_.omits(name);
        const View made = ((stands_in ? stand_ins[rank] : capture.ranks[rank].outputs)[name] =
                               Tensor(expected.tensor.dtype(), shape))
                              .view();
        std::ranges::fill(made.bytes(), reference::poison);
        if (stands_in) std::ranges::copy(expected.tensor.view().bytes(), made.data);
      }
    }
    return stand_ins;
  }

  Recorded call(Index handle, Capture given) {
    const auto capture = std::make_shared<Capture>(std::move(given));
    for (const auto& [name, value] : stated_) capture->params[name] = value;
    std::vector<Named<Tensor>> stand_ins =
        allocate_outputs(*capture, executor_.serves(capture->operation));
    if (has_outputs(*capture)) {
      ++trial_.result.calls;
      std::optional<Failure> failure = executor_.call(handle, test_case_.burst, *capture);
      if (failure && (failure->cause == "error" || failure->cause == "declined"))
        stop(capture->operation, capture, *failure);
      const Verdict verdict = check(*capture);
      trial_.result.compared += verdict.compared;
      if (!failure && verdict.wrong > 0) {
        const Diagnosis found = diagnose(*capture, verdict, history_);
        failure = Failure{"",
                          found.cause,
                          found.explanation,
                          found.is_fault(),
                          verdict.first_difference.value_or(""),
                          found.pattern};
      }
      if (failure) stop(capture->operation, capture, *failure);
    }
    for (std::size_t rank = 0; rank < stand_ins.size(); ++rank)
      capture->ranks[rank].outputs.merge(stand_ins[rank]);
    constexpr std::size_t remembered_calls = 12;
    if (history_.size() == remembered_calls) history_.erase(history_.begin());
    if (heaviest_tensor(test_case_) < 0x1p24) history_.push_back(capture);
    return capture;
  }

  Executor& executor_;
  const TestCase& test_case_;
  Params stated_ = executor_.stated_params();
  Trial trial_;
  std::vector<Recorded> history_;
};

}  // namespace

Trial run_case(Executor& executor, const TestCase& test_case) {
  const auto start = std::chrono::steady_clock::now();
  Trial trial = CaseRun(executor, test_case).run();
  trial.result.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return trial;
}

}  // namespace tokenyard::oracle
