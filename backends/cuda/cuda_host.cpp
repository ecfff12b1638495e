// The CUDA backend's source, run on the CPU by Thrust's host system.
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif
// Thrust's references dereference a null pointer to an empty tag, on purpose.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("undefined"))), apply_to = function)
#include <thrust/detail/reference.h>
#pragma clang attribute pop
#endif
#include <thrust/execution_policy.h>

#include <cstring>
#include <map>

#include "backends/modules.h"

#define TOKENYARD_SYSTEM on_thrust_host

namespace tokenyard::backends::on_thrust_host {

/// Under AddressSanitizer its memory is poisoned except while a kernel or a copy runs. So host code
/// that reads it, and would crash beside a GPU, is caught here too.
class Device : public DeviceMemory {
 public:
  static constexpr const char* name = "cuda-host";

  explicit Device(Group& /*group*/) {}

  static std::string runs_on() {
    return "the CPU, not a GPU: CUDA's kernel source under Thrust's host system";
  }

  std::shared_ptr<std::byte> allocate(Index bytes) override {
    const std::shared_ptr<std::byte> owner = aligned_host_bytes(bytes);
    std::memset(owner.get(), 0xA5, bytes);  // A GPU's is not cleared either.
    (*live_)[owner.get()] = bytes;
    ASAN_POISON_MEMORY_REGION(owner.get(), bytes);
    return {owner.get(), [owner, live = live_](std::byte* start) { live->erase(start); }};
  }

  std::shared_ptr<std::byte> temporary(Index bytes) { return allocate(bytes); }

  void copy(void* to, const void* from, Index bytes) override {
    if (bytes > 0) run([&](const auto& /*policy*/) { std::memcpy(to, from, bytes); });
  }

 protected:
  template <class Work>
  void run(const Work& work) {
    for ([[maybe_unused]] const auto& [start, bytes] : *live_)
      ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    work(thrust::host);
    for ([[maybe_unused]] const auto& [start, bytes] : *live_)
      ASAN_POISON_MEMORY_REGION(start, bytes);
  }

  template <class Kernel>
  void run_blocks(Index rows, int threads, const Kernel& kernel) {
    run([&](const auto& /*policy*/) {
      for (Index row = rows; row-- > 0;) {
        for (int thread = threads; thread-- > 0;) kernel(row, thread, threads);
      }
    });
  }

  static bool has_nccl() { return false; }
  static void exchange_by_nccl(std::span<const std::span<const std::byte>> /*sends*/,
                               std::span<const std::span<std::byte>> /*receives*/) {}

 private:
  std::shared_ptr<std::map<std::byte*, Index>> live_ =
      std::make_shared<std::map<std::byte*, Index>>();
};

}  // namespace tokenyard::backends::on_thrust_host

#include "backends/cuda/thrust_system.h"
// After the system.
#include "backends/kernels/kernel_backend.h"

tokenyard::backends::Backend* tokenyard::backends::tokenyard_make_backend(Group& group) {
  return new on_thrust_host::KernelBackend(group);
}
