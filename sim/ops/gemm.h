// A linear layer, with the cast of its input if its type needs one.
#pragma once

#include "sim/config/quant_format.h"
#include "sim/engine/confidence.h"
#include "sim/engine/schedule.h"
#include "sim/ops/device.h"

namespace tokenyard::sim {

/// `m` tokens of width `k` become width `n`. Input and output are BF16.
struct Gemm {
  /// In a benchmark, so many copies of the weights take turns in one CUDA graph.
  static constexpr double benchmark_copies = 6;

  Index n = 1;
  Index k = 1;
  QuantFormat format = bf16_format;
  Index batch = 1;  ///< So many matrices in one call, such as one for each head.
  double m = 0;
  bool is_cast = false;  ///< Its input, by the kernel before it.

  double weights() const { return real(n) * real(k) * real(batch); }
  Bytes weight_size() const { return format.weight_matrix(n, k) * real(batch); }
  Bytes activations() const { return bf16_format.row(n + k) * (m * real(batch)); }
};

Schedule schedule_of(const Gemm& gemm, const Device& device);
Features features_of(const Gemm& gemm, const Device& device);
/// The kernels that the host launches for it.
double launches_of(const Gemm& gemm, const Device& device);

}  // namespace tokenyard::sim
