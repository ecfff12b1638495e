#include "sim/step/start.h"

#include <fmt/format.h>

#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

/// NCCL's own calls take any shape.
bool has_known_limits(const Protocol& protocol) {
  return protocol.needs != nullptr || protocol.is_built_on_nccl;
}

bool suits_the_gpu(const Protocol& protocol, const Scenario& scenario) {
  return protocol.is_built_on_nccl ||
         scenario.cluster.topology.gpu.generation != Gpu::Generation::other;
}

std::vector<std::string> unchecked_in(const Scenario& scenario) {
  std::vector<std::string> unchecked;
  const Protocol protocol = protocol_of(scenario);
  if (!has_known_limits(protocol)) unchecked.push_back("the limits of " + scenario.protocol);
  if (!suits_the_gpu(protocol, scenario))
    unchecked.push_back(fmt::format("whether {}, which is written for NVIDIA's GPUs, runs on these",
                                    protocol.name));
  if (!scenario.step) return unchecked;
  if (!scenario.cluster.topology.gpu.memory) unchecked.emplace_back("the GPU's memory");
  if (scenario.model.attention.empty()) unchecked.emplace_back("the memory that attention takes");
  return unchecked;
}

std::vector<std::string> protocols_for(const Scenario& scenario) {
  std::vector<std::string> names;
  Scenario call = one_call(scenario);
  if (needs_of(call).broken().empty()) return names;
  for (const Protocol& protocol : protocols()) {
    call.protocol = protocol.name;
    if (has_known_limits(protocol) && suits_the_gpu(protocol, call) &&
        (protocol.has_backward || !(scenario.is_training() || scenario.backward)) &&
        needs_of(call).broken().empty()) {
      names.push_back(call.protocol);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> broken_limits(const Scenario& scenario) {
  std::vector<std::string> broken = needs_of(one_call(scenario)).broken();
  if (!scenario.step) return broken;
  Needs step{"the step"};
  for (const Attention& kind : scenario.model.attention) {
    step.add({multiple("attention's heads, which a tensor group splits,", kind.heads,
                       scenario.tensor_parallel)});
  }
  if (scenario.is_training()) {
    step.add({at_most("a sequence, which one micro-batch of a tensor group holds,",
                      scenario.step->context, longest_sequence(scenario))});
  }
  std::ranges::copy(step.broken(), std::back_inserter(broken));
  return broken;
}

Start start_of(const Scenario& scenario, const Draws& draws) {
  Start start{.memory = std::nullopt,
              .obstacles = broken_limits(scenario),
              .unchecked = unchecked_in(scenario),
              .other_protocols = protocols_for(scenario)};
  if (scenario.step) {
    start.load = fullest_load(scenario, draws);
    const Memory& memory = start.memory.emplace(memory_of(scenario, *scenario.step, start.load));
    if (memory.overflows()) {
      start.obstacles.push_back(fmt::format("a GPU needs {} of memory, and has {}",
                                            to_text(memory.total()),
                                            to_text(memory.capacity.value_or(Bytes{}))));
    }
  }
  return start;
}

}  // namespace tokenyard
