// Vector code against the plain definitions, bit for bit, on every instruction set of this CPU.
#include <hwy/targets.h>

#include <bit>
#include <cmath>

#include "core/random.h"
#include "reference/arithmetic/matrix.h"
#include "reference/contracts/low_latency.h"
#include "reference/exchange/fast_rows.h"
#include "tests/support/captures.h"

namespace tokenyard::test::kernels_test {
namespace {

using enum DType;

template <class Check>
void on_every_target(const Check& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CAPTURE(std::string(hwy::TargetName(target)));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// Noise, of which one value in eight is an edge case or any code at all.
Tensor rough_row(DType dtype, Index columns, Random& random) {
  constexpr std::array edges = {0.0F, -0.0F, INFINITY, -INFINITY, NAN, 3.39e38F, 1e-39F, 0x1p-8F};
  Tensor row = noise(dtype, {columns}, random.below(1 << 20));
  for (Index i = 0; i < columns; ++i) {
    const Index kind = random.below(16);
    if (kind == 0) set(row, i, edges.at(random.below(edges.size())));
    if (kind == 1) set(row, i, std::bit_cast<float>(static_cast<std::uint32_t>(random.bits())));
  }
  return row;
}

Sum random_fold(const Tensors& rows, Random& random) {
  Sum sum{.rounds_to = random.below(2) == 0 ? bf16 : f32,
          .step = static_cast<Sum::Step>(random.below(4)),
          .start = static_cast<Sum::Start>(random.below(2))};
  sum.terms.resize(random.below(5));
  for (Sum::Term& term : sum.terms)
    term = {rows[random.below(std::ssize(rows))].view(), random.below(2) == 0 ? 1 : random.unit()};
  return sum;
}

TEST_CASE("vector sums have the bits of plain sums") {
  on_every_target([] {
    for (int seed = 0; seed < 600; ++seed) {
      CAPTURE(seed);
      Random random(seed, Purpose::cases);
      const Index columns = 1 + random.below(150);
      Tensors rows;
      for (const DType dtype : {bf16, bf16, bf16, f32, f32, f16})
        rows.push_back(rough_row(dtype, columns, random));
      Sum sum = random_fold(rows, random);
      if (seed % 3 == 0) sum.terms.push_back({random_fold(rows, random)});
      Tensor fast(seed % 2 == 0 ? bf16 : f32, {columns});
      evaluate_into(sum, fast.view());
      REQUIRE(fast == float_tensor(fast.dtype(), {columns}, evaluate(sum, columns)));
    }
  });
}

TEST_CASE("a streamed copy of any size and alignment writes its bytes, and no others") {
  const Tensor source = noise(f32, {100}, 1);
  on_every_target([&] {
    for (std::size_t size = 0; size < 300; size += 7) {
      const auto from = source.view().bytes().subspan(size % 5, size);
      std::vector<std::byte> streamed(400);
      std::vector<std::byte> plain(400);
      stream_copy(from, &streamed[size % 67]);
      end_streaming();
      std::ranges::copy(from, &plain[size % 67]);
      REQUIRE(streamed == plain);
    }
  });
}

TEST_CASE("vector FP8 has the codes and scales of the plain quantiser") {
  Tensor every_bf16(bf16, {1 << 16});
  for (std::uint32_t code = 0; code < 1 << 16; ++code) set(every_bf16, code, decode(bf16, code));
  Random random(1, Purpose::cases);
  const Tensors inputs = {every_bf16, rough_row(f32, 1 << 16, random),
                          rough_row(bf16, 1 << 16, random), noise(f32, {1 << 16}, 2)};
  const Quantizer unscaled{32, [](float /*largest*/) { return BlockScale{1, 1}; }};
  for (const Tensor& input : inputs) {
    const ConstView rows{input.view().data, input.dtype(), {128, 512}};
    for (const Quantizer& fast : {fp8_quantizer(false), fp8_quantizer(true), unscaled}) {
      Quantizer plain = fast;
      plain.encode = [](float value) { return encode(e4m3fn, value, Overflow::saturate); };
      const Quantized right = quantize(rows, plain);
      on_every_target([&] {
        const Quantized found = quantize(rows, fast);
        CHECK(found.codes == right.codes);
        CHECK(found.scales == right.scales);
      });
    }
  }
}

template <class T>
void check_product(const Tensor& left, const Tensor& right) {
  const Matrix<T> a = load_matrix<T>(left.view());
  const Matrix<T> b = load_matrix<T>(right.view());
  Matrix<T> plain{a.rows, b.columns};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index k = 0; k < b.rows; ++k) {
      for (Index j = 0; j < b.columns; ++j) plain(i, j) += a(i, k) * b(k, j);
    }
  }
  on_every_target([&] {
    const Matrix<T> fast = multiply(a, b);
    CHECK(std::ranges::equal(std::as_bytes(std::span(fast.values)),
                             std::as_bytes(std::span(plain.values))));
  });
}

TEST_CASE("a tiled product has the bits of a plain loop, whether or not its products are exact") {
  for (const auto& [rows, inner, columns] :
       {std::array<Index, 3>{1, 1, 1}, {7, 1700, 19}, {391, 100, 3}, {5, 130, 321}}) {
    CAPTURE(rows);
    // Small products are subnormal, where a fused multiply-add would round otherwise.
    for (const auto& [dtype, size] : {std::pair(bf16, 1.0F), {f32, 1.0F}, {bf16, 0x1p-70F}}) {
      const Tensor left = noise(dtype, {rows, inner}, 1, size);
      const Tensor right = noise(dtype, {inner, columns}, 2, size);
      check_product<float>(left, right);
      check_product<double>(left, right);
    }
    Tensor all_but_one_short =
        float_tensor(f32, {inner, columns}, load(noise(bf16, {inner, columns}, 3).view()));
    set(all_but_one_short, inner * columns - 1, 1234.567F);
    check_product<float>(noise(bf16, {rows, inner}, 4), all_but_one_short);
  }
}

}  // namespace
}  // namespace tokenyard::test::kernels_test
