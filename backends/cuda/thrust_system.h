// What `cuda` and `cuda-host` share: CUDA's own conversions, Thrust's algorithms, and the way that
// rows take through the host. The source file first defines `Device`, which says where they run.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>

#include "backends/backend.h"

#define TOKENYARD_KERNEL __host__ __device__

namespace tokenyard::backends::TOKENYARD_SYSTEM {

TOKENYARD_KERNEL inline std::uint16_t to_bf16(float value) {
  return static_cast<__nv_bfloat16_raw>(__float2bfloat16_rn(value)).x;
}

TOKENYARD_KERNEL inline std::uint8_t to_e4m3(float value) {
  return __nv_cvt_float_to_fp8(value, __NV_SATFINITE, __NV_E4M3);
}

TOKENYARD_KERNEL inline void add_one(Index* count) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(count), 1ULL);
#else
  ++*count;
#endif
}

class System final : public Device {
 public:
  static constexpr bool has_own_memory = true;

  explicit System(Group& group) : Device(group), group_(group) {}

  std::string runs_on() const {
    return Device::runs_on() + ", with rows " +
           (has_nccl() ? "over NCCL" : "through the host over " + group_.transport());
  }

  template <class Kernel>
  void launch(Index elements, const Kernel& kernel) {
#ifndef __CUDACC__
    static_assert(std::is_trivially_copyable_v<Kernel>, "a kernel must not own host memory");
#endif
    run([&](const auto& policy) {
      thrust::for_each_n(policy, thrust::counting_iterator<Index>(0), elements, kernel);
    });
  }

  /// The block is of whole warps, and its threads get about as much to do as each other.
  template <class Kernel>
  void launch_rows(Index rows, Index useful_threads, const Kernel& kernel) {
    if (rows == 0 || useful_threads == 0) return;
    const Index turns = divide_up(useful_threads, 256);
    run_blocks(rows, static_cast<int>(round_up(divide_up(useful_threads, turns), 32)), kernel);
  }

  void scan(Index* values, Index count) {
    run([&](const auto& policy) {
      thrust::exclusive_scan(policy, values, values + count, values);
    });
  }

  void sort(Index* keys, Index* values, Index count) {
    run([&](const auto& policy) {
      thrust::stable_sort_by_key(policy, keys, keys + count, values);
    });
  }

  void exchange(MessageTag tag, std::span<const std::span<const std::byte>> sends,
                std::span<const std::span<std::byte>> receives) {
    if (std::ranges::all_of(sends, std::ranges::empty) &&
        std::ranges::all_of(receives, std::ranges::empty))
      return;
    if (has_nccl()) return exchange_by_nccl(sends, receives);
    std::vector<std::vector<std::byte>> leaving;
    std::vector<std::vector<std::byte>> arriving;
    for (std::size_t peer = 0; peer < sends.size(); ++peer) {
      copy(leaving.emplace_back(sends[peer].size()).data(), sends[peer].data(),
           std::ssize(sends[peer]));
      arriving.emplace_back(receives[peer].size());
    }
    group_.exchange(tag, std::vector<std::span<const std::byte>>(leaving.begin(), leaving.end()),
                    std::vector<std::span<std::byte>>(arriving.begin(), arriving.end()));
    for (std::size_t peer = 0; peer < sends.size(); ++peer)
      copy(receives[peer].data(), arriving[peer].data(), std::ssize(receives[peer]));
  }

 private:
  Group& group_;
};

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM
