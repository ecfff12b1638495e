// The exchange on a GPU. This has not run on one; cuda_host.cpp runs the same kernels on the CPU.
#include <thrust/system/cuda/execution_policy.h>

#include "backends/cuda/gpu.h"

#define TOKENYARD_SYSTEM on_gpu

namespace tokenyard::backends::on_gpu {

class Device : public Gpu {
 public:
  static constexpr const char* name = "cuda";

  explicit Device(Group& group) : Gpu(group) { start_nccl(); }

  /// Thrust throws if a launch fails. A kernel's own failure shows at the next copy.
  template <class Work>
  void run(const Work& work) {
    work(thrust::cuda::par_nosync.on(stream()));
  }
};

}  // namespace tokenyard::backends::on_gpu

#include "backends/cuda/thrust_system.h"
// After the system.
#include "backends/kernels/kernel_backend.h"

tokenyard::backends::Backend* tokenyard::backends::tokenyard_make_backend(Group& group) {
  return new on_gpu::KernelBackend(group);
}
