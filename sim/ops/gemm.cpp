#include "sim/ops/gemm.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/ops/precision.h"

namespace tokenyard::sim {
namespace {

/// The kernels that multiply such weights.
std::string_view gemm_family(const Gemm& gemm, const Gpu& gpu) {
  const std::string_view arithmetic = compute_dtype(gpu, gemm.format);
  return arithmetic == "fp8" && gemm.format.scale_bytes == 0 ? "fp8-tensor" : arithmetic;
}

/// A kernel library's benchmark starts from an input that has been cast.
bool casts_input(const Gemm& gemm, const Device& device) {
  return !gemm.is_cast && compute_dtype(device.gpu(), gemm.format) != "bf16" &&
         (!device.is_benchmark || device.engine != Engine::none);
}

Stage pass_over_input(std::string_view name, Kernel kernel, Bytes moved) {
  return with_leg({name, std::move(kernel), {{"launch"}}},
                  {.work = {{0, ResourceKind::hbm, moved.value}}});
}

Stage multiply(const Gemm& gemm, const Device& device) {
  constexpr double tile = 128;
  constexpr double least_rows = 64;  // Of a tensor core's instruction.
  constexpr double step = 64;        // Of the main loop over k.
  const std::string_view arithmetic = compute_dtype(device.gpu(), gemm.format);
  const Bytes input_row = operand_format(device.gpu(), gemm.format).row(gemm.k);
  const Bytes activations = (input_row + bf16_format.row(gemm.n)) * (gemm.m * real(gemm.batch));
  const Bytes touched = (gemm.weight_size() + activations) * Gemm::benchmark_copies;
  const double rows = std::max(gemm.m, least_rows);
  const double tiles_for_a_row = device.per_sm(real(gemm.n * gemm.batch)) / (tile * tile);
  // A tile loads its rows and its columns. Widened weights pass through the SM once more.
  const double passes = is_widened(device.gpu(), gemm.format) ? 3 : 2;
  const Bytes loaded = input_row * (tiles_for_a_row * rows * tile * passes);
  return with_leg(
      {"multiply",
       for_engine({fmt::format("gemm.{}", gemm_family(gemm, device.gpu())), "gemm"}, device.engine),
       {{"launch"}}},
      {.work = {{0, ResourceKind::hbm,
                 (device.from_hbm(gemm.weight_size(), touched) + activations).value}},
       .chains = {{"tensor cores",
                   {{"per_step", real(gemm.k) / step},
                    {"per_tile", tiles_for_a_row * gemm.m},
                    {"sm_stream", loaded.value}},
                   device.as_bf16(2 * gemm.weights() * rows, arithmetic)}}});
}

}  // namespace

Schedule schedule_of(const Gemm& gemm, const Device& device) {
  const std::string_view family = gemm_family(gemm, device.gpu());
  const double rows = gemm.m * real(gemm.batch);
  const Bytes input = bf16_format.row(gemm.k) * rows;
  Schedule schedule;
  // A served checkpoint brings this scale with it.
  if (device.is_benchmark && device.engine == Engine::trtllm && family == "fp8-tensor")
    append(schedule, pass_over_input("find the scale", {"gemm.find-scale"}, input));
  if (casts_input(gemm, device)) {
    append(
        schedule,
        pass_over_input(
            "cast", for_engine({fmt::format("gemm.{}.cast", family), "gemm.cast"}, device.engine),
            input + operand_format(device.gpu(), gemm.format).row(gemm.k) * rows));
  }
  append(schedule, multiply(gemm, device));
  return schedule;
}

Features features_of(const Gemm& gemm, const Device& device) {
  Features features = features_on(device, "gemm");
  const std::string_view arithmetic = compute_dtype(device.gpu(), gemm.format);
  features.numeric.insert({{"m", std::max(gemm.m, 1.0)},
                           {"n", real(gemm.n)},
                           {"k", real(gemm.k)},
                           {"batch", real(gemm.batch)}});
  features.categorical["dtype"] = arithmetic == gemm.format.arithmetic
                                      ? std::string(gemm.format.name)
                                      : fmt::format("{} as {}", gemm.format.name, arithmetic);
  return features;
}

double launches_of(const Gemm& gemm, const Device& device) {
  return casts_input(gemm, device) ? 2 : 1;
}

}  // namespace tokenyard::sim
