// NCCL EP 0.1.0, and PyTorch's TokenSwitch over it. docs/contracts/nccl-ep.md states each
// operation.
#pragma once

#include "reference/contracts/contract.h"

namespace tokenyard::nccl_ep {

void dispatch(Call& call);
void combine(Call& call);
void dispatch_backward(Call& call);
void combine_backward(Call& call);
void ll_dispatch(Call& call);
void ll_combine(Call& call);

Needs high_throughput_needs(const ExchangeShape& shape, bool expert_major);
Needs low_latency_needs(const ExchangeShape& shape, bool expert_major);

}  // namespace tokenyard::nccl_ep
