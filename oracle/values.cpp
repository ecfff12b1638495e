#include "oracle/values.h"

#include <array>
#include <utility>

#include "core/number.h"

namespace tokenyard {

Tensor poisoned(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  std::ranges::fill(tensor.view().bytes(), std::byte{0x6B});
  return tensor;
}

Tensor random_rows(Values values, Index rows, Index columns, Random random) {
  constexpr std::array<std::uint16_t, 8> edges = {0x0000, 0x8000, 0x0001, 0x807F,
                                                  0x7F7F, 0x7F80, 0xFF80, 0x7F81};
  std::vector<std::uint16_t> codes(rows * columns);
  for (std::uint16_t& code : codes) {
    if (values == Values::activations) {
      float sum = -2;
      for (int term = 0; term < 4; ++term) sum += random.unit();
      code = static_cast<std::uint16_t>(encode(DType::bf16, sum));
    } else {
      code = random.below(2) == 0 ? edges.at(random.below(edges.size()))
                                  : static_cast<std::uint16_t>(random.bits());
    }
  }
  return matrix_of(codes, DType::bf16, columns);
}

Tensor scale_columns(const ConstView& rows, Random random) {
  std::vector<float> factors(rows.row_size());
  for (std::size_t column = 0; column < factors.size(); ++column) {
    const bool cancels = column % 2 == 1 && random.below(3) > 0;
    const float size = cancels ? 0x1p24F : 2 * random.unit();
    factors[column] = random.below(2) == 0 ? size : -size;
  }
  std::vector<float> values = load(rows);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors[i % factors.size()];
  Tensor scaled(rows.dtype, rows.shape);
  store(values, scaled.view());
  return scaled;
}

}  // namespace tokenyard
