#pragma once

#include "core/params.h"
#include "core/tensor.h"

namespace tokenyard {

/// One rank's side of a call.
struct RankCall {
  Named<Tensor> inputs;
  Named<Tensor> outputs;
};

/// One call of one operation on all ranks, with what some implementation returned.
struct Capture {
  std::string operation;  ///< "<contract>.<operation>"
  Params params;
  std::vector<RankCall> ranks;
};

}  // namespace tokenyard
