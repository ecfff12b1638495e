// The exchange in plain loops on the host, with conversions of its own.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "backends/modules.h"

#define TOKENYARD_SYSTEM on_host
#define TOKENYARD_KERNEL

namespace tokenyard::backends::on_host {

inline std::uint16_t to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (std::isnan(value)) return 0x7FC0;
  return static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/// Counts the steps of the value's binade, of which the subnormals share the first.
inline std::uint8_t to_e4m3(float value) {
  if (std::isnan(value)) return 0x7F;
  const float size = std::min(std::fabs(value), 448.0F);
  const int binade = size < 0x1p-6F ? -6 : std::ilogb(size);
  const auto steps = static_cast<int>(std::nearbyint(std::scalbn(size, 3 - binade)));
  return static_cast<std::uint8_t>((std::signbit(value) ? 0x80 : 0) | (8 * (binade + 6) + steps));
}

inline void add_one(Index* count) { ++*count; }

class System final : public DeviceMemory {
 public:
  static constexpr const char* name = "mpi";
  static constexpr bool has_own_memory = false;

  explicit System(Group& group) : group_(group) {}

  std::string runs_on() const { return "the CPU, with rows over " + group_.transport(); }

  std::shared_ptr<std::byte> allocate(Index bytes) override { return aligned_host_bytes(bytes); }
  static std::shared_ptr<std::byte> temporary(Index bytes) { return aligned_host_bytes(bytes); }
  void copy(void* to, const void* from, Index bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  template <class Kernel>
  static void launch(Index elements, const Kernel& kernel) {
    for (Index element = 0; element < elements; ++element) kernel(element);
  }

  template <class Kernel>
  static void launch_rows(Index rows, Index /*useful_threads*/, const Kernel& kernel) {
    for (Index row = 0; row < rows; ++row) kernel(row, 0, 1);
  }

  static void scan(Index* values, Index count) {
    std::exclusive_scan(values, values + count, values, Index{0});
  }

  /// The values ascend beforehand, so sorting by both is stable.
  static void sort(const Index* keys, Index* values, Index count) {
    std::ranges::sort(values, values + count, {},
                      [&](Index from) { return std::pair(keys[from], from); });
  }

  void exchange(MessageTag tag, std::span<const std::span<const std::byte>> sends,
                std::span<const std::span<std::byte>> receives) {
    group_.exchange(tag, sends, receives);
  }

 private:
  Group& group_;
};

}  // namespace tokenyard::backends::on_host

#include "backends/kernels/kernel_backend.h"

tokenyard::backends::Backend* tokenyard::backends::tokenyard_make_backend(Group& group) {
  return new on_host::KernelBackend(group);
}
