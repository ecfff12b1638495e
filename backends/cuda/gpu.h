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

  /// The pool keeps what it is given back. Both happen in the stream's order, so nothing waits.
  void start_pool();
  void* from_pool(Index bytes);
  void to_pool(void* start);

  /// All ranks together. Where any two share a GPU it does nothing, unless
  /// TOKENYARD_NCCL_ON_SHARED_GPU is 1. Throws Unavailable if its library cannot be loaded.
  void start_nccl();
  bool has_nccl() const { return nccl_ != nullptr; }
  void exchange_by_nccl(std::span<const std::span<const std::byte>> sends,
                        std::span<const std::span<std::byte>> receives);

 private:
  struct Nccl;

  Group& group_;
  std::string model_;
  int device_ = 0;
  bool is_shared_ = false;
  bool is_on_one_host_ = false;
  cudaMemPool_t pool_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::unique_ptr<Nccl> nccl_;
};

}  // namespace tokenyard::backends
