// The low-latency dispatch in NVFP4. Its source leaves the bits open: it divides by `rcp.approx`,
// and rounds to nearest only if it is built for sm_100a, and else, as in SGLang's wheel, by a
// logarithm.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/number.h"
#include "core/require.h"
#include "reference/arithmetic/quantize.h"
#include "reference/contracts/deepep/deepep.h"

namespace tokenyard::reference::deepep {
namespace {

constexpr Index nvfp4_block = 16;
/// Covers three reciprocals, their products and a logarithm.
constexpr float nvfp4_slack = 0x1p-18F;

std::vector<float> read_global_scales(Call& call) {
  std::vector<float> scales;
  for (const ConstView& given : call.inputs("x_global_scale", {DType::f32}, {1})) {
    const float scale = scales.emplace_back(given.as<float>()[0]);
    require(std::isnormal(scale) && scale > 0, "x_global_scale must be positive and finite, not {}",
            scale);
  }
  return scales;
}

std::uint32_t scale_code(float largest, float global_scale) {
  return encode(DType::e4m3fn, global_scale * (largest * (1.0F / 6)), Overflow::saturate);
}

BlockScale block_scale(std::uint32_t code, float global_scale) {
  const float stored = decode(DType::e4m3fn, code);
  return {stored, stored == 0 ? 0 : 1 / (stored * (1 / global_scale))};
}

// Where each FP4 magnitude begins if rounded to nearest, and where it ends by the logarithm.
constexpr float root_2 = std::numbers::sqrt2_v<float>;
constexpr std::array<float, 8> fp4_begins = {0, 0.25F, 0.75F, 1.25F, 1.75F, 2.5F, 3.5F, 5};
constexpr std::array<float, 8> fp4_ends = {0.5F, 1, root_2, 2, 2 * root_2, 4, 4 * root_2, INFINITY};

std::uint32_t encode_by_logarithm(float value) {
  const auto* end = std::upper_bound(fp4_ends.begin(), fp4_ends.end() - 1, std::fabs(value));
  return static_cast<std::uint32_t>(end - fp4_ends.begin()) + (value < 0 ? 8 : 0);
}

bool may_round_to(float value, std::uint32_t code) {
  const float size = std::fabs(value);
  return (code % 8 == 0 || (code >= 8) == (value < 0)) &&
         size * (1 + nvfp4_slack) >= fp4_begins.at(code % 8) &&
         size * (1 - nvfp4_slack) <= fp4_ends.at(code % 8);
}

/// A block's scale, and its codes two to a byte.
struct Nvfp4Block {
  std::uint8_t scale;
  std::array<std::uint8_t, nvfp4_block / 2> codes;
};

/// The allowed block that is nearest to `seen`. One with a NaN or an infinity may be anything.
Nvfp4Block allowed_block(std::span<const float> values, float global_scale, Nvfp4Block seen) {
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) return seen;
  const auto size = [](float value) { return std::fabs(value); };
  const float most = size(std::ranges::max(values, {}, size));
  Nvfp4Block block{};
  block.scale = static_cast<std::uint8_t>(
      std::clamp<std::uint32_t>(seen.scale, scale_code(most * (1 - nvfp4_slack), global_scale),
                                scale_code(most * (1 + nvfp4_slack), global_scale)));
  const float multiplier = block_scale(block.scale, global_scale).multiplier;
  for (Index i = 0; i < nvfp4_block; ++i) {
    const float scaled = values[i] * multiplier;
    std::uint32_t code = (seen.codes.at(i / 2) >> (i % 2 * 4)) & 15;
    if (!may_round_to(scaled, code)) code = encode(DType::e2m1, scaled, Overflow::saturate);
    block.codes.at(i / 2) |= static_cast<std::uint8_t>(code << (i % 2 * 4));
  }
  return block;
}

/// An output's bytes as they were seen, or else as they are expected.
std::span<const std::uint8_t> seen_bytes(Call& call, Index rank, std::string_view name) {
  const ConstView own = call.expected(rank, name).tensor.view();
  return call.seen(rank, name, own.dtype, own.shape).value_or(own).as<std::uint8_t>();
}

}  // namespace

void send_nvfp4_rows(Call& call, const Plan& plan, const Views& tokens) {
  const Index hidden = tokens[0].row_size();
  require(hidden % nvfp4_block == 0, "NVFP4 needs a hidden size that is a multiple of {}, not {}",
          nvfp4_block, hidden);
  const std::vector<float> global_scales = read_global_scales(call);
  std::vector<Tensor> codes;
  std::vector<Tensor> scales;
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const auto scale_of = [&](float most) {
      return block_scale(scale_code(most, global_scales[rank]), global_scales[rank]);
    };
    const Quantized own =
        quantize(tokens[rank], {nvfp4_block, scale_of, DType::e2m1,
                                call.eval_options().adversary ? encode_by_logarithm : nullptr});
    codes.emplace_back(
        ConstView{own.codes.view().data, DType::u8, {tokens[rank].rows(), hidden / 2}});
    scales.push_back(float_tensor(DType::e4m3fn, own.scales.shape(), load(own.scales.view())));
  }
  send_rows(call, plan, "recv_x", views_of(codes));
  send_rows(call, plan, "recv_sf", views_of(scales));
}

void follow_nvfp4_roundings(Call& call, const Plan& plan, const Views& tokens) {
  if (!call.was_returned(0, "recv_x") && !call.was_returned(0, "recv_sf")) return;
  call.warn("NVFP4 values are not held to the bit, but to the roundings of all builds");
  const std::vector<float> global_scales = read_global_scales(call);
  const Index blocks = tokens[0].row_size() / nvfp4_block;
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    Expected& codes = call.expected(rank, "recv_x");
    Expected& scales = call.expected(rank, "recv_sf");
    for (const char* witness : {"src_info", "layout_range"}) {
      if (!call.was_returned(rank, witness))
        codes.missing_witness = scales.missing_witness = witness;
    }
    if (!call.was_returned(rank, "recv_sf")) codes.missing_witness = "recv_sf";
    const auto seen_codes = seen_bytes(call, rank, "recv_x");
    const auto seen_scales = seen_bytes(call, rank, "recv_sf");
    const auto own_codes = codes.tensor.view().as<std::uint8_t>();
    const auto own_scales = scales.tensor.view().as<std::uint8_t>();
    plan.for_each_row(rank, [&](Index row, const Slot& slot) {
      const std::vector<float> values = load(tokens[slot.rank].row(slot.token));
      for (Index i = 0; i < blocks; ++i) {
        const Index at = row * blocks + i;
        Nvfp4Block block{seen_scales[at], {}};
        std::copy_n(&seen_codes[at * nvfp4_block / 2], block.codes.size(), block.codes.begin());
        block = allowed_block(std::span(values).subspan(i * nvfp4_block, nvfp4_block),
                              global_scales[slot.rank], block);
        own_scales[at] = block.scale;
        std::ranges::copy(block.codes, &own_codes[at * nvfp4_block / 2]);
      }
    });
  }
}

}  // namespace tokenyard::reference::deepep
