#include "reference/contracts/contract.h"

#include <fmt/format.h>

#include <array>

#include "reference/contracts/nccl_ep.h"

namespace tokenyard {

std::span<const Operation> operations() {
  static constexpr std::array table = {
      Operation{"nccl-ep.dispatch", nccl_ep::dispatch},
      Operation{"nccl-ep.combine", nccl_ep::combine},
      Operation{"nccl-ep.dispatch_backward", nccl_ep::dispatch_backward},
      Operation{"nccl-ep.combine_backward", nccl_ep::combine_backward},
  };
  return table;
}

std::vector<ConstView> input_matrices(const Capture& capture, std::string_view name, DType dtype) {
  std::vector<ConstView> views;
  for (const RankCall& call : capture.ranks) {
    const auto refuse = [&](const std::string& cause) {
      return InputError(fmt::format("rank {}: the input \"{}\" {}", views.size(), name, cause));
    };
    const auto found = call.inputs.find(name);
    if (found == call.inputs.end()) throw refuse("is missing");
    const ConstView view = found->second.view();
    if (view.dtype != dtype || view.shape.size() != 2 || view.shape[1] == 0) {
      throw refuse(fmt::format("is {}, not a matrix of {} with at least one column",
                               describe(view.dtype, view.shape), name_of(dtype)));
    }
    if (!views.empty() && view.row_size() != views[0].row_size()) {
      throw refuse(
          fmt::format("has {} columns, but rank 0's has {}", view.row_size(), views[0].row_size()));
    }
    views.push_back(view);
  }
  return views;
}

}  // namespace tokenyard
