// The shapes that DeepEP V1 refuses, from deepseek-ai/DeepEP@dd758ca (csrc/kernels/legacy/).
#pragma once

#include <string>
#include <vector>

#include "core/index.h"
#include "core/view.h"

namespace tokenyard::deepep {

struct ExchangeShape {
  Index ranks = 0;
  Index ranks_per_domain = 0;
  Index experts = 0;
  Index top_k = 0;
  Index hidden = 0;
  Index tokens_per_rank = 0;
  Index gpu_sms = 0;
  Index sms = 0;  ///< The normal mode's budget.
  DType dispatch_dtype = DType::bf16;
  DType combine_dtype = DType::bf16;
};

/// One sentence for each limit that the shape breaks.
std::vector<std::string> broken_low_latency_limits(const ExchangeShape& shape);
std::vector<std::string> broken_normal_limits(const ExchangeShape& shape);

}  // namespace tokenyard::deepep
