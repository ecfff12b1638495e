// One rank's GPU: its stream, its memory, and NCCL. This has not run on a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include "backends/modules.h"

namespace tokenyard::backends {

/// Throws with the name of the call and CUDA's cause.
void check_cuda(cudaError_t status, const char* call);

class Gpu : public DeviceMemory {
 public:
  /// All ranks make theirs together. Throws Unavailable without a device.
  explicit Gpu(Group& group);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() override;

  std::shared_ptr<std::byte> allocate(Index bytes) override;
  void copy(void* to, const void* from, Index bytes) override;

  cudaStream_t stream() const { return stream_; }
  std::string runs_on() const;

  /// All ranks together. Does nothing if any two share a GPU, which NCCL does not allow. Throws
  /// Unavailable if its library cannot be loaded.
  void start_nccl();
  /// By NCCL, on the stream. Returns false, and sends nothing, if that was not started.
  bool exchange_directly(std::span<const std::span<const std::byte>> sends,
                         std::span<const std::span<std::byte>> receives);

 private:
  struct Nccl;

  Group& group_;
  std::string model_;
  bool is_shared_ = false;
  cudaStream_t stream_ = nullptr;
  std::unique_ptr<Nccl> nccl_;
};

}  // namespace tokenyard::backends
