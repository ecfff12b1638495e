// Highway compiles the part in HWY_NAMESPACE once for each instruction set, by including this file
// again, and picks one at run time.
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/parallel.h"
#include "reference/arithmetic/matrix.h"

// A tile is an array of vectors, which must then have a size. Arm uses NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/arithmetic/multiply.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tokenyard::reference::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Lanes are columns, so each element's sum keeps its order however wide a vector is.
template <class T>
class Product {
 public:
  Product(const Matrix<T>& a, const Matrix<T>& b) : a_(a), b_(b) {}

  Matrix<T> run() {
    const Index padded = round_up(a_.rows, tile_rows);
    left_ = hwy::AllocateAligned<T>(round_up(padded * b_.rows, lanes));
    if (!left_) throw std::bad_alloc();
    const Index depths = divide_up(b_.rows, depth);
    std::vector<char> is_short(depths);
    for_each_index(depths, [&](Index block) {
      is_short[block] = static_cast<char>(pack_left(block * depth, padded));
    });
    Matrix<T> product{a_.rows, b_.columns};
    const Index across = divide_up(b_.columns, block_columns);
    for_each_index(divide_up(padded, block_rows) * across, [&](Index task) {
      multiply_block(task / across * block_rows, task % across * block_columns, padded, is_short,
                     product);
    });
    return product;
  }

 private:
  using Tag = hn::ScalableTag<T>;
  static constexpr Index lanes = hn::MaxLanes(Tag());
  // A tile of sums fills the registers, a panel of `b` the first cache, and a block the second.
  static constexpr Index tile_rows = 6;
  static constexpr Index tile_vectors = HWY_MAX_BYTES >= 64 || HWY_ARCH_ARM_A64 ? 4 : 2;
  static constexpr Index tile_columns = tile_vectors * lanes;
  static constexpr Index depth = 24576 / (tile_columns * sizeof(T));
  static constexpr Index block_rows = 64 * tile_rows;
  static constexpr Index block_columns = 256;

  /// Whether all have at most half of T's digits, and are 0 or of a middling size, as BF16, FP16
  /// and FP8 values are. Their products are exact, so a fused multiply-add changes no bit.
  static bool are_short(const T* values, Index count) {
    const hn::RebindToUnsigned<Tag> bits;
    const auto low_digits = hn::Set(bits, (1U << (std::numeric_limits<T>::digits + 1) / 2) - 1);
    auto faults = hn::Zero(bits);
    for (Index i = 0; i < count; i += lanes) {
      const auto size = hn::Abs(hn::LoadU(Tag(), values + i));
      const auto is_middling =
          hn::And(hn::Gt(size, hn::Set(Tag(), 0x1p-60F)), hn::Lt(size, hn::Set(Tag(), 0x1p60F)));
      const auto spare =
          hn::Or(low_digits, hn::BitCast(bits, hn::VecFromMask(Tag(), hn::Not(is_middling))));
      faults = hn::Or(faults, hn::And(hn::BitCast(bits, size), spare));
    }
    return hn::AllTrue(bits, hn::Eq(faults, hn::Zero(bits)));
  }

  /// Some columns of `a`, tile by tile, with a tile's rows side by side. Spare rows are 0.
  bool pack_left(Index first, Index padded) {
    const Index count = std::min(depth, b_.rows - first);
    T* const block = left_.get() + first * padded;
    std::fill(block + (padded - tile_rows) * count, block + round_up(padded * count, lanes), T{0});
    for (Index row = 0; row < a_.rows; ++row) {
      T* const to = block + row / tile_rows * tile_rows * count + row % tile_rows;
      const T* const from = &a_(row, first);
      for (Index k = 0; k < count; ++k) to[k * tile_rows] = from[k];
    }
    return are_short(block, padded * count);
  }

  /// Some rows and columns of `b`, panel by panel.
  void pack_right(Index first, Index count, Index column, Index width, T* panels) const {
    for (Index k = 0; k < count; ++k) {
      const T* const from = &b_(first + k, column);
      const T* const ahead = &b_(std::min(first + k + 4, b_.rows - 1), column);
      for (Index i = 0; i < width; i += lanes) {
        T* const to = panels + (i / tile_columns * count + k) * tile_columns + i % tile_columns;
        hwy::Prefetch(ahead + i);
        if (i + lanes <= width) {
          hn::Store(hn::LoadU(Tag(), from + i), Tag(), to);
        } else {
          std::copy(from + i, from + width, to);
        }
      }
    }
  }

  template <bool Fuses>
  static HWY_NOINLINE void add_tile(const T* HWY_RESTRICT left, const T* HWY_RESTRICT right,
                                    Index count, T* HWY_RESTRICT tile) {
    constexpr Index size = tile_rows * tile_vectors;
    // The constructor of a std::array would lack the instruction set, which fails on Arm.
    hn::Vec<Tag> sums[size];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 24
    for (Index i = 0; i < size; ++i) sums[i] = hn::Load(Tag(), tile + i * lanes);
    for (Index k = 0; k < count; ++k, left += tile_rows, right += tile_columns) {
      hwy::Prefetch(left + 32 * tile_rows);
#pragma GCC unroll 24
      for (Index i = 0; i < size; ++i) {
        const auto x = hn::Set(Tag(), left[i / tile_vectors]);
        const auto y = hn::Load(Tag(), right + i % tile_vectors * lanes);
        sums[i] = Fuses ? hn::MulAdd(x, y, sums[i]) : hn::Add(sums[i], hn::Mul(x, y));
      }
    }
#pragma GCC unroll 24
    for (Index i = 0; i < size; ++i) hn::Store(sums[i], Tag(), tile + i * lanes);
  }

  void multiply_block(Index row, Index column, Index padded, const std::vector<char>& is_short,
                      Matrix<T>& product) const {
    const Index height = std::min(block_rows, padded - row);
    const Index width = std::min(block_columns, b_.columns - column);
    const Index room = round_up(width, tile_columns);
    const Index size = (height + std::min(depth, b_.rows)) * room;
    const auto memory = hwy::AllocateAligned<T>(size);
    if (!memory) throw std::bad_alloc();
    std::fill_n(memory.get(), size, T{0});
    T* const sums = memory.get();
    T* const panels = sums + height * room;
    for (Index first = 0; first < b_.rows; first += depth) {
      const Index count = std::min(depth, b_.rows - first);
      pack_right(first, count, column, width, panels);
      for (Index i = 0; i < room; i += tile_columns) {
        const T* const panel = panels + i * count;
        const bool fuses = is_short[first / depth] != 0 && are_short(panel, count * tile_columns);
        for (Index j = 0; j < height; j += tile_rows) {
          const T* const left = left_.get() + first * padded + (row + j) * count;
          (fuses ? add_tile<true> : add_tile<false>)(left, panel, count,
                                                     sums + i * height + j * tile_columns);
        }
      }
    }
    for (Index j = 0; j < std::min(height, a_.rows - row); ++j) {
      for (Index i = 0; i < width; i += tile_columns)
        std::copy_n(sums + i * height + j * tile_columns, std::min(tile_columns, width - i),
                    &product(row + j, column + i));
    }
  }

  const Matrix<T>& a_;
  const Matrix<T>& b_;
  hwy::AlignedFreeUniquePtr<T[]> left_;  // NOLINT(modernize-avoid-c-arrays)
};

Matrix<float> multiply_floats(const Matrix<float>& a, const Matrix<float>& b) {
  return Product(a, b).run();
}

Matrix<double> multiply_doubles(const Matrix<double>& a, const Matrix<double>& b) {
  return Product(a, b).run();
}

}  // namespace tokenyard::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tokenyard::reference {
namespace {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);

template <class T, class Kernel>
Matrix<T> multiply_with(Kernel kernel, const Matrix<T>& a, const Matrix<T>& b) {
  if (a.columns != b.rows) throw std::logic_error("the inner sizes of a product differ");
  return a.values.empty() ? Matrix<T>{a.rows, b.columns} : kernel(a, b);
}

Matrix<double> magnitudes_of(const Matrix<Bounded>& bounded_values, double radii) {
  return elementwise(
      [=](Bounded bounded) { return std::fabs(bounded.value) + radii * bounded.radius; },
      bounded_values);
}

bool is_exact(const Matrix<Bounded>& bounded_values) {
  return std::ranges::all_of(bounded_values.values,
                             [](Bounded bounded) { return bounded.radius == 0; });
}

}  // namespace

Matrix<float> multiply(const Matrix<float>& a, const Matrix<float>& b) {
  return multiply_with(HWY_DYNAMIC_DISPATCH(multiply_floats), a, b);
}

Matrix<double> multiply(const Matrix<double>& a, const Matrix<double>& b) {
  return multiply_with(HWY_DYNAMIC_DISPATCH(multiply_doubles), a, b);
}

Matrix<Bounded> multiply(const Matrix<Bounded>& a, const Matrix<Bounded>& b) {
  const Matrix<double> plain = multiply(magnitudes_of(a, 0), magnitudes_of(b, 0));
  const Matrix<double> widened =
      is_exact(a) && is_exact(b) ? plain : multiply(magnitudes_of(a, 1), magnitudes_of(b, 1));
  const auto squares_of = [](const Matrix<Bounded>& matrix) {
    return elementwise([](const Bounded& own) { return own.value * own.value; }, matrix);
  };
  const Matrix<double> left = squares_of(a);
  const Matrix<double> right = squares_of(b);
  Matrix<double> noise{a.rows, b.columns};
  if (!is_exact(a)) noise = multiply(elementwise(&Bounded::noise, a), right);
  if (!is_exact(b)) {
    const auto most = [](const Bounded& own) { return own.value * own.value + own.noise; };
    noise = elementwise(std::plus{}, noise,
                        multiply(elementwise(most, a), elementwise(&Bounded::noise, b)));
  }
  // The radii of the products add up to the difference. What cancels in it, 2^-53 of `most` for
  // each term, is far inside the slack of `sum_error`.
  return elementwise(
      [&](double value, double least, double most, double squares, double of_terms) {
        return Bounded{value, most - least + sum_error(a.columns, most),
                       sum_noise(a.columns, value, squares, of_terms)};
      },
      multiply(elementwise(&Bounded::value, a), elementwise(&Bounded::value, b)), plain, widened,
      multiply(left, right), noise);
}

}  // namespace tokenyard::reference
#endif
