#include "sim/step/step_result.h"

#include <fmt/format.h>

#include <algorithm>

namespace tokenyard::sim {
namespace {

/// The longest part, once what the overlap saves is taken off dispatch and combine.
std::string bottleneck_of(const StepResult& result) {
  const auto is_exchange = [](const StepPart& part) {
    return part.name == "dispatch" || part.name == "combine";
  };
  Seconds exchange;
  for (const StepPart& part : result.parts)
    exchange += is_exchange(part) ? part.sum.time : Seconds{};
  const auto time_of = [&](const StepPart& part) {
    if (!is_exchange(part) || exchange == Seconds{}) return part.sum.time;
    return part.sum.time * std::clamp(1 - result.overlap / exchange, 0.0, 1.0);
  };
  const StepPart& longest = *std::ranges::max_element(result.parts, {}, time_of);
  return fmt::format("{}, {:.0f}% of the step{}{}", longest.name,
                     100 * (time_of(longest) / result.time), longest.bottleneck.empty() ? "" : ": ",
                     longest.bottleneck);
}

}  // namespace

void add(StepParts& parts, std::string_view name, Seconds time, const Confidence& confidence,
         const std::string& bottleneck, double calls) {
  auto part = std::ranges::find(parts, name, &StepPart::name);
  if (part == parts.end()) part = parts.insert(part, {name});
  part->sum.add(time * calls, confidence);
  part->basis = name_of(part->sum.confidence.basis);
  if (time <= part->longest_call) return;
  part->longest_call = time;
  part->bottleneck = bottleneck;
}

Seconds sum_of(const StepParts& parts) {
  Seconds time;
  for (const StepPart& part : parts) time += part.sum.time;
  return time;
}

void conclude(StepResult& result) {
  // Rounding is no overlap.
  if (std::abs(sum_of(result.parts) / result.time - 1) > 1e-9)
    result.overlap = sum_of(result.parts) - result.time;
  result.bottleneck = bottleneck_of(result);
}

}  // namespace tokenyard::sim
