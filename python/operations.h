// The reference's differentiable operations on tensors of any shape and type, which they check.
#pragma once

#include <memory>

#include "core/tensor.h"
#include "reference/exchange/plan.h"
#include "reference/routing/gate.h"

namespace tokenyard::python {

using Views = std::vector<ConstView>;
using Tensors = std::vector<Tensor>;

/// `backward` takes a gradient for each value that is not of ids, and gives one for each input. The
/// inputs must outlive it.
struct Evaluated {
  Tensors values;
  std::function<Tensors(const Views&)> backward;
};

/// A plan over ranks that hold equal blocks of experts.
struct Exchange {
  /// `ids` has [tokens, top_k] for each rank.
  Exchange(const Views& ids, Index experts, bool has_row_per_expert);

  std::shared_ptr<const reference::Plan> plan;
  Index local_experts = 0;
  bool has_row_per_expert = false;
};

// Each throws InputError. "Each rank's" stands for one tensor of every rank.

/// From logits to weights and ids.
Evaluated gate_on(const reference::Gate& gate, const Views& inputs);
/// From logits to one number.
Evaluated balance_on(const reference::Gate& gate, const ConstView& ids, const Views& inputs);
/// From each rank's tokens to each rank's rows.
Evaluated dispatch_on(const Exchange& exchange, const Views& inputs);
/// From each rank's rows, and perhaps each rank's weights, to each rank's tokens.
Evaluated combine_on(const Exchange& exchange, const Views& inputs);
/// From each rank's rows, and the two matrices of all experts, to each rank's rows.
Evaluated experts_on(const Exchange& exchange, const Views& inputs);
/// From each rank's tokens and the weights of those `names`, to each rank's output and each rank's
/// ids. `options` is JSON.
Evaluated layer_on(const reference::Gate& gate, Index ranks, const std::vector<std::string>& names,
                   const std::string& options, const Views& inputs);

}  // namespace tokenyard::python
