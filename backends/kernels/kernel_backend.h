#pragma once

#include <memory>
#include <string>

#include "backends/backend.h"

namespace tokenyard {

/// Serves `nccl-ep` with the kernels of this folder. Rows travel over the group that opens it.
std::unique_ptr<Backend> make_kernel_backend(std::string name);

}  // namespace tokenyard
