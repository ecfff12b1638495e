#include "oracle/values.h"

#include <array>
#include <cmath>

#include "core/number.h"

namespace tokenyard::oracle {
namespace {

float value_at(Values values, Index rank, Index row, Index column, Index columns,
               std::uint64_t bits) {
  if (values == Values::nans) return NAN;
  if (values == Values::degenerate) return row % 3 == 0 ? 0.0F : row % 3 == 1 ? 1.0F : -0.375F;
  if (values == Values::order_proof) {
    const Index name = rank * 4096 + row % 4096;
    return static_cast<float>(
        1 + (column < 7 ? name >> (3 * (6 - column)) : static_cast<Index>(bits >> 1)) % 8);
  }
  if (values == Values::cancelling && 4 * column >= 3 * columns && bits % 3 > 0) {
    return bits % 3 == 1 ? 0x1p24F : -0x1p24F;
  }
  float bell = -2;
  for (int term = 0; term < 4; ++term)
    bell += static_cast<float>(bits >> (16 * term) & 0xFFFF) * 0x1p-16F;
  return bell * static_cast<float>(1 << ((row + 2 * (column / 128)) % 3));
}

Tensor edge_values(DType dtype, const Shape& shape, Random& random) {
  const std::array<float, 7> edges = {0.0F,           -0.0F,    decode(dtype, 1), -decode(dtype, 3),
                                      largest(dtype), INFINITY, -INFINITY};
  std::vector<Index> codes(ConstView{nullptr, dtype, shape}.size());
  for (Index& code : codes) {
    code = random.below(2) == 0 ? encode(dtype, edges.at(random.below(edges.size())))
                                : static_cast<Index>(random.bits());
  }
  return integer_tensor(dtype, shape, codes);
}

}  // namespace

Tensor make_values(Values values, DType dtype, const Shape& shape, Index rank, Random random) {
  if (dtype == DType::u8) {
    const Tensor codes = make_values(values, DType::e4m3fn, shape, rank, random);
    return Tensor({codes.view().data, dtype, shape});
  }
  if (values == Values::edges) return edge_values(dtype, shape, random);
  if (values == Values::cancelling && largest(dtype) < 0x1p24F) values = Values::realistic;
  Tensor tensor(dtype, shape);
  const Index columns = shape.back();
  const View rows{
      tensor.view().data, dtype, {columns == 0 ? 0 : tensor.view().size() / columns, columns}};
  std::vector<float> own(columns);
  for (Index row = 0; row < rows.rows(); ++row) {
    for (Index column = 0; column < columns; ++column)
      own[column] = value_at(values, rank, row, column, columns, random.bits());
    store(own, rows.row(row));
  }
  return tensor;
}

}  // namespace tokenyard::oracle
