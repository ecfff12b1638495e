#pragma once

#include "reference/contracts/deepep_limits.h"
#include "reference/exchange/traffic.h"
#include "sim/scenario.h"

namespace tokenyard {

inline deepep::ExchangeShape deepep_shape(const Traffic& traffic, const Scenario& scenario) {
  constexpr Index default_sms = 20;  // Buffer.num_sms
  return {.ranks = traffic.ranks(),
          .ranks_per_domain = scenario.cluster.nvlink_domain_size(),
          .experts = scenario.model.experts,
          .top_k = scenario.model.top_k,
          .hidden = scenario.model.hidden,
          .tokens_per_rank = scenario.tokens_per_rank,
          .gpu_sms = scenario.cluster.topology.gpu.sms,
          .sms = scenario.sms.value_or(default_sms),
          .dispatch_dtype = scenario.dispatch_format.dtype,
          .combine_dtype = scenario.combine_format.dtype};
}

}  // namespace tokenyard
