// The exchange on a GPU. This has not run on one; cuda_host.cpp runs the same kernels on the CPU.
#include <thrust/system/cuda/execution_policy.h>

#include "backends/cuda/gpu.h"

#define TOKENYARD_SYSTEM on_gpu

namespace tokenyard::backends::on_gpu {

template <class Kernel>
__global__ void __launch_bounds__(256) for_each_row(const Kernel kernel) {
  kernel(blockIdx.x, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x));
}

/// Thrust's own temporaries come from the pool too.
struct PoolAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) const { return static_cast<char*>(gpu->from_pool(bytes)); }
  void deallocate(char* start, std::size_t /*bytes*/) const { gpu->to_pool(start); }

  Gpu* gpu;
};

class Device : public Gpu {
 public:
  static constexpr const char* name = "cuda";

  explicit Device(Group& group) : Gpu(group) {
    start_pool();
    start_nccl();
  }

  std::shared_ptr<std::byte> temporary(Index bytes) {
    return {static_cast<std::byte*>(from_pool(bytes)), [this](std::byte* own) { to_pool(own); }};
  }

  /// Thrust throws if a launch fails. A kernel's own failure shows at the next copy.
  template <class Work>
  void run(const Work& work) {
    PoolAllocator allocator{this};
    work(thrust::cuda::par_nosync(allocator).on(stream()));
  }

  template <class Kernel>
  void run_blocks(Index rows, int threads, const Kernel& kernel) {
    if (rows > INT32_MAX) throw std::runtime_error("there are more rows than a grid has blocks");
    for_each_row<<<static_cast<unsigned>(rows), threads, 0, stream()>>>(kernel);
    check_cuda(cudaGetLastError(), "a kernel's launch");
  }
};

}  // namespace tokenyard::backends::on_gpu

#include "backends/cuda/thrust_system.h"
// After the system.
#include "backends/kernels/kernel_backend.h"

tokenyard::backends::Backend* tokenyard::backends::tokenyard_make_backend(Group& group) {
  return new on_gpu::KernelBackend(group);
}
