// The quantisers of deep_gemm/utils/math.py and of the kernel, and the weights' row order.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/mega_moe/mega_moe.h"

namespace tokenyard::reference::mega_moe {
namespace {

constexpr float least_magnitude = 1e-4F;

/// A zero has no sign.
template <bool TiesToEven>
std::uint32_t encode_fp4(float value) {
  const float size = std::fabs(value);
  std::uint32_t code = encode(DType::e2m1, size, Overflow::saturate);
  if (!TiesToEven && code > 0 &&
      2 * size == decode(DType::e2m1, code - 1) + decode(DType::e2m1, code))
    --code;
  return value < 0 && code != 0 ? code | 8 : code;
}

/// The bytes in which the capture differs from this: in its scales, or without those in its codes.
Index differing_bytes(const Call& call, const Quantized& result) {
  const bool has_scales = call.was_returned(0, "sf");
  const ConstView own = (has_scales ? result.scales : result.codes).view();
  const auto seen = call.seen(0, has_scales ? "sf" : "q", own.dtype, own.shape);
  if (!seen) return 0;
  return std::transform_reduce(own.bytes().begin(), own.bytes().end(), seen->bytes().begin(),
                               Index{0}, std::plus{}, std::not_equal_to{});
}

/// A block with a NaN or an infinity may become anything. Its packed scale shares a word with
/// others, so that byte is taken from the capture.
void leave_bad_blocks_open(Call& call, const ConstView& x, Index block) {
  Expected& codes = call.expected(0, "q");
  Expected& scales = call.expected(0, "sf");
  const auto words = call.seen(0, "sf", DType::i32, scales.tensor.shape());
  const Index columns = x.row_size();
  const Index per_byte = columns / codes.tensor.view().row_size();
  const Index scale_columns = scales.tensor.view().row_size();

  for (Index row = 0; row < x.rows(); ++row) {
    const std::vector<float> values = load(x.row(row));
    for (Index first = 0; first < columns; first += block) {
      const Index last = std::min(first + block, columns);
      if (std::all_of(&values[first], values.data() + last,
                      [](float v) { return std::isfinite(v); }))
        continue;
      codes.unspecified.push_back(
          {(row * columns + first) / per_byte, divide_up(last, per_byte) - first / per_byte});
      if (scales.tensor.dtype() == DType::f32) {
        scales.unspecified.push_back({row * scale_columns + first / block, 1});
      } else if (words) {
        scales.tensor.view().row(row).data[first / block] = words->row(row).data[first / block];
      }
    }
  }
}

void quantize_rows(Call& call, DType dtype, decltype(Quantizer::encode) encoder = nullptr) {
  const ConstView x = call.input("x", wide_floats, {"m", "N"});
  const Index block = call.integer("gran_k", 1, max_width, 128);
  const bool power_of_two = call.flag("use_ue8m0");
  const bool packed = call.flag("use_packed_ue8m0", false);
  const std::string division = call.choice("division", {"either", "exact", "reciprocal"}, "either");
  const bool is_fp4 = dtype == DType::e2m1;
  require(!is_fp4 || x.row_size() % 2 == 0, "FP4 needs an even row length, not {}", x.row_size());
  require(!packed || power_of_two, "use_packed_ue8m0 needs use_ue8m0");
  const auto cast = [&](bool by_reciprocal) {
    const auto scale_of = [&, top = largest(dtype)](float most) {
      most = std::max(most, least_magnitude);
      float scale = by_reciprocal ? most * (1 / top) : most / top;
      if (power_of_two) scale = with_exponent(std::clamp<Index>(exponent_above(scale), 1, 254));
      return BlockScale{scale, 1 / scale};
    };
    Quantized made = quantize(x, {block, scale_of, dtype, encoder});
    if (is_fp4)
      made.codes = Tensor({made.codes.view().data, DType::u8, {x.rows(), x.row_size() / 2}});
    if (packed) made.scales = pack_scales(made.scales.view());
    return made;
  };
  Quantized result = cast(division == "reciprocal");
  // PyTorch on CUDA divides by a scalar through its reciprocal, and then in every block.
  if (const Index apart = differing_bytes(call, result); division == "either" && apart > 0) {
    if (Quantized other = cast(true); differing_bytes(call, other) < apart)
      result = std::move(other);
  }
  const std::optional<DType> holds = is_fp4 ? std::optional(dtype) : std::nullopt;
  call.output(0, "q", {.tensor = std::move(result.codes), .holds = holds});
  call.output(0, "sf", {std::move(result.scales)});
  leave_bad_blocks_open(call, x, block);
}

void move_rows(Call& call, const std::string& name, const ConstView& from,
               const std::function<Index(Index row)>& place_of) {
  const View to = call.output(0, name, {Tensor(from.dtype, from.shape)}).tensor.view();
  for (Index expert = 0; expert < from.rows(); ++expert) {
    for (Index row = 0; row < from.shape[1]; ++row) {
      std::ranges::copy(from.row(expert).row(row).bytes(), to.row(expert).row(place_of(row)).data);
    }
  }
}

}  // namespace

Quantizer requantizer(Build build) {
  const float least = build == Build::vllm ? least_magnitude : 0;
  return {scale_block, [least](float most) -> BlockScale {
            const Index field = exponent_above(std::max(most, least) * (1.0F / 448));
            return {with_exponent(field), with_exponent(254 - field)};
          }};
}

Index interleaved_row(Index row, Index intermediate) {
  const Index within = row % intermediate;
  return within / 8 * 16 + within % 8 + row / intermediate * 8;
}

Index transposed_scale_row(Index row) { return row / 128 * 128 + row % 32 * 4 + row % 128 / 32; }

void quantize_fp8(Call& call) { quantize_rows(call, DType::e4m3fn); }

void quantize_fp4(Call& call) {
  call.choice("q_dtype", {"fp4_e2m1"}, "fp4_e2m1");
  const bool to_even = call.choice("ties", {"toward_zero", "even"}, "toward_zero") == "even";
  quantize_rows(call, DType::e2m1, to_even ? encode_fp4<true> : encode_fp4<false>);
}

void dequantize_fp4(Call& call) {
  call.choice("q_dtype", {"fp4_e2m1"}, "fp4_e2m1");
  Tensor bytes(call.input("q", {DType::u8, DType::i8}, {"m", "B"}));
  const Index block = call.integer("gran_k", 1, max_width, 128);
  const Shape shape = {call.size("m"), 2 * call.size("B")};
  const Index blocks = divide_up(shape[1], block);
  const Tensor scales =
      call.flag("use_packed_ue8m0", false)
          ? unpack_scales(call.input("sf", {DType::i32}, {"m", divide_up(blocks, 4)}))
          : Tensor(call.input("sf", {DType::f32}, {"m", blocks}));
  // The code of -0 reads as +0.
  for (std::uint8_t& pair : bytes.view().as<std::uint8_t>()) {
    if ((pair & 0x0F) == 0x08) pair &= 0xF0;
    if ((pair & 0xF0) == 0x80) pair &= 0x0F;
  }
  const ConstView codes{bytes.view().data, DType::e2m1, shape};
  call.output(0, "x",
              {float_tensor(DType::f32, shape, dequantize(codes, scales.view(), block)), true});
}

void requantize(Call& call) {
  call.choice("sf_dtype", {"ue8m0"}, "ue8m0");
  const ConstView values = call.input("a", {DType::f32}, {"m", "N"});
  require(values.row_size() % scale_block == 0, "a row must have a multiple of {} values, not {}",
          scale_block, values.row_size());
  require(std::ranges::all_of(values.as<float>(), [](float value) { return std::isfinite(value); }),
          "\"a\" must be finite");
  Quantized result = quantize(values, requantizer(read_build(call)));
  std::vector<Index> fields(result.scales.view().size());
  std::ranges::transform(result.scales.view().as<float>(), fields.begin(), exponent_above);
  call.output(0, "q", {std::move(result.codes)});
  call.output(
      0, "sf",
      {.tensor = integer_tensor(DType::u8, result.scales.shape(), fields), .holds = DType::ue8m0});
}

void transform_weights(Call& call) {
  call.choice("w_dtype", {"fp4_e2m1"}, "fp4_e2m1");
  const DTypes bytes = {DType::u8, DType::i8};
  const ConstView first = call.input("l1_w", bytes, {"L", "N", "A"});
  const ConstView second = call.input("l2_w", bytes, {"L", "H", "B"});
  require(call.size("N") % 128 == 0 && call.size("H") % 128 == 0,
          "the matrices have {} and {} rows, which must be multiples of 128", call.size("N"),
          call.size("H"));
  const auto interleaved = [&](Index row) { return interleaved_row(row, call.size("N") / 2); };
  move_rows(call, "l1_w", first, interleaved);
  move_rows(call, "l1_sf", call.input("l1_sf", {DType::i32}, {"L", "N", "any"}),
            [&](Index row) { return transposed_scale_row(interleaved(row)); });
  move_rows(call, "l2_w", second, std::identity{});
  move_rows(call, "l2_sf", call.input("l2_sf", {DType::i32}, {"L", "H", "any"}),
            transposed_scale_row);
}

}  // namespace tokenyard::reference::mega_moe
