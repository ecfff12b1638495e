// NCCL EP as PyTorch's TokenSwitch uses it: the high-throughput algorithm with the flat layout.
// docs/nccl-ep.md states each operation.
#pragma once

#include "reference/contracts/contract.h"

namespace tokenyard::nccl_ep {

std::vector<Named<Expected>> dispatch(const Capture& capture);
std::vector<Named<Expected>> combine(const Capture& capture);
std::vector<Named<Expected>> dispatch_backward(const Capture& capture);
std::vector<Named<Expected>> combine_backward(const Capture& capture);

}  // namespace tokenyard::nccl_ep
