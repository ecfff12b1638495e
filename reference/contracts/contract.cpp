#include "reference/contracts/contract.h"

#include <algorithm>
#include <utility>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/registry.h"

namespace tokenyard::reference {
namespace {

const Contract& all_contracts() {
  static const Contract all = [] {
    Contract merged;
    for (const auto make : registered_contracts) {
      const Contract contract = make();
      std::ranges::copy(contract.operations, std::back_inserter(merged.operations));
      std::ranges::copy(contract.modes, std::back_inserter(merged.modes));
    }
    return merged;
  }();
  return all;
}

void grow_to_least_rows(Expected& expected) {
  Shape shape = expected.tensor.shape();
  const Index rows = std::exchange(shape[0], expected.min_rows.value_or(0));
  if (shape[0] <= rows) return;
  const Tensor own = std::exchange(expected.tensor, Tensor(expected.tensor.dtype(), shape));
  std::ranges::copy(own.view().bytes(), expected.tensor.view().data);
  expected.leave_rows_open(rows, shape[0] - rows);
}

/// With NaNs, and with integers that are neither an index nor a small negative mark.
void poison_unspecified(Expected& expected) {
  const View view = expected.tensor.view();
  const Index bytes = bits_of(view.dtype) / 8;
  for (const Run& run : expected.unspecified) {
    std::ranges::fill(view.bytes().subspan(run.first * bytes, run.count * bytes),
                      is_floating(view.dtype) ? std::byte{0xFF} : poison);
  }
}

}  // namespace

std::span<const Operation> operations() { return all_contracts().operations; }

std::span<const Mode> modes() { return all_contracts().modes; }

Answer answer(const Capture& capture, EvalOptions eval_options) {
  const Operation operation = find_named(operations(), capture.operation, "operation");
  const Index ranks = std::ssize(capture.ranks);
  require(ranks >= 1 && ranks <= max_capture_ranks, "a capture has 1 to {} ranks, not {}",
          max_capture_ranks, ranks);
  require(ranks == 1 || operation.scope != Operation::Scope::no_rank,
          "{} is not a collective: its captures have 1 rank, not {}", operation.name, ranks);
  const bool common = operation.scope != Operation::Scope::each_rank;
  Call call(capture, common ? 1 : ranks, eval_options);
  operation.evaluate(call);
  return {call.take_outputs(), common, call.warnings(), call.unread_params()};
}

std::vector<std::string> put_expected_outputs(Capture& capture, EvalOptions eval_options) {
  capture.common.outputs.clear();
  for (RankCall& rank : capture.ranks) rank.outputs.clear();
  Answer result = answer(capture, eval_options);
  for (std::size_t rank = 0; rank < result.ranks.size(); ++rank) {
    RankCall& side = result.common ? capture.common : capture.ranks[rank];
    for (auto& [name, expected] : result.ranks[rank]) {
      grow_to_least_rows(expected);
      if (eval_options.adversary) poison_unspecified(expected);
      side.outputs[name] = std::move(expected.tensor);
    }
  }
  capture.source = "tokenyard's reference";
  return result.warnings;
}

}  // namespace tokenyard::reference
