#include "sim/config/constants.h"

#include <fmt/format.h>

#include <algorithm>

namespace tokenyard::sim {
namespace {

std::vector<ConstantKind> declare_constants() {
  using enum ConstantKind::Unit;
  using enum ConstantKind::Scaling;
  using Prior = ConstantKind::Prior;
  // The hardware's own are known better than the kernels', and so are shares, which are most often
  // near 1. No measurement tells PCIe's and the switches' from the NIC's, so those are held. The
  // GPUs of one generation differ in their clocks, their memory and their power limits.
  const char* efficiency = "The share of the nominal rate that the best kernel could reach";
  const char* latency = "Paid once by a path that crosses this kind of link";
  std::vector<ConstantKind> all = {
      {"gpu.delay_factor", factor, nothing, {0.25, 0, 0.2, 0.03}, "Stretches kernels' waits"},
      {"gpu.work_factor", factor, nothing, {0.25, 0, 0.2, 0}, "Stretches their SMs' work"},
      {"gpu.matmul_efficiency", share, nothing, {}, efficiency},
      {"gpu.hbm.efficiency", share, nothing, {0.1, 0, 0.08, 0.03}, efficiency},
      {"nvlink.efficiency", share, nothing, {0.1, 0, 0.08, 0}, efficiency},
      {"nvlink.latency", seconds, nothing, {0.25, 0, 0.2, 0}, latency},
      {"pcie.efficiency", share, nothing, {}, efficiency},
      {"pcie.latency", seconds, nothing, {}, latency},
      {"nic.efficiency", share, nothing, {0.1, 0.5, 0, 0}, efficiency},
      {"nic.latency", seconds, network, {0.25, 0.5, 0, 0}, latency},
      {"nic.messages_per_us", factor, nothing, {0.25, 0.5, 0, 0}, "Messages that one NIC can send"},
      {"network.level_latency", seconds, network, {}, "Paid for each level above the leaves"},
      {"overlap", share, nothing, {0.4, 0, 0, 0}, "", 0},
      {"nic_share", share, nothing, {0.4, 0, 0, 0}},
      {"nvlink_share", share, nothing, {0.4, 0, 0.08, 0}},
      {"hbm_share", share, nothing, {0.4, 0, 0.08, 0}},
      {"matmul_share", share, nothing, {0.4, 0, 0.08, 0.05}}};
  const auto add = [&](const NameList& names, auto unit, auto scaling, const Prior& prior) {
    for (const std::string_view name : names) all.push_back({name, unit, scaling, prior});
  };
  // Kernels' delays differ between generations by the GPU's two factors alone.
  add({"startup", "skew", "barrier", "hop", "peer", "expert"}, seconds, gpu_delay, {1, 0, 0, 0});
  add({"per_expert", "per_token", "per_row", "per_message"}, seconds, gpu_work, {1, 0, 0, 0});
  add({"network_startup", "network_hop", "network_post", "network_proxy"}, seconds, network,
      {1, 0, 0, 0});
  add({"sm_copy", "sm_bulk_copy", "sm_forward", "sm_load", "sm_sum", "warp_copy", "warp_convert",
       "warp_sum", "queue_fill", "relay_fill", "chunk_fill"},
      bytes_per_second, gpu_work, {1, 0, 0.2, 0});
  // Each generation has its own kernels for the operators of one GPU.
  add({"launch"}, seconds, gpu_work, {1, 0, 0.3, 0.05});
  add({"per_step", "per_tile", "per_block", "per_softmax", "per_split", "per_head", "per_edge"},
      seconds, gpu_work, {1, 0, 0.5, 0});
  add({"sm_stream"}, bytes_per_second, gpu_work, {1, 0, 0.5, 0});
  // Every call in a benchmark has it, so no row tells it from the launch.
  add({"replay"}, seconds, nothing, {});
  // The host's own clock, whatever the GPU.
  add({"per_launch", "launch_gap", "graph_gap"}, seconds, nothing, {1, 0, 0, 0});
  add({"per_call"}, seconds, gpu_work, {1, 0, 0.2, 0});
  add({"sort_step", "tile_latency", "step_latency"}, seconds, gpu_delay, {1, 0, 0.2, 0});
  // One small kernel. Every measured call has it, so little tells it from the rest of the floor.
  add({"top_k"}, seconds, gpu_work, {0.1, 0, 0, 0});
  // A whole server's. Each engine has its own scheduler, but all run much the same kernels.
  const auto for_systems = [&](const NameList& names, auto unit, const Prior& prior,
                               const Prior& by_engine) {
    for (const std::string_view name : names)
      all.push_back({name, unit, nothing, prior, {}, 1e-6, by_engine});
  };
  for_systems({"kernel_factor"}, factor, {0.03, 0, 0.02, 0}, {1.5, 0, 0, 0});
  for_systems({"arithmetic_factor"}, factor, {0.08, 0, 0.04, 0}, {0.25, 0, 0, 0});
  for_systems({"collective_factor"}, factor, {0.2, 0, 0.05, 0}, {0.25, 0, 0, 0});
  for_systems({"mori_factor"}, factor, {0.5, 0, 0, 0}, {});
  for_systems({"yearly_factor"}, factor, {0.05, 0, 0, 0}, {0.5, 0, 0, 0});
  for_systems({"lag"}, factor, {0.7, 0, 0.2, 0}, {1, 0, 0.7, 0});
  for_systems({"per_iteration"}, seconds, {0.1, 0, 0, 0}, {1, 0, 0, 0});
  for_systems({"per_prefill_layer", "per_sequence", "per_draft", "per_intake", "per_request",
               "per_prompt_token", "per_handoff"},
              seconds, {0.7, 0, 0.15, 0}, {0.7, 0, 0.3, 0});
  // A training framework's.
  for_systems({"matmul_factor", "attention_factor"}, factor, {0.15, 0, 0.07, 0.05}, {0.2, 0, 0, 0});
  for_systems({"pass_factor"}, factor, {0.4, 0, 0.15, 0}, {0.3, 0, 0, 0});
  for_systems({"per_operator"}, seconds, {0.5, 0, 0.2, 0}, {0.2, 0, 0, 0});
  for_systems({"per_update"}, seconds, {0.5, 0, 0, 0}, {});
  for_systems({"contention"}, share, {0.5, 0, 0, 0}, {});
  return all;
}

const std::vector<ConstantKind>& constant_kinds() {
  static const std::vector<ConstantKind> all = declare_constants();
  return all;
}

}  // namespace

const ConstantKind& constant_kind(std::string_view path) {
  for (const ConstantKind& kind : constant_kinds()) {
    if (kind.name == path || kind.name == path.substr(path.rfind('.') + 1)) return kind;
  }
  throw std::logic_error(fmt::format("declare {} in sim/config/constants.cpp", path));
}

Keys with_constants(std::string_view section, Keys keys) {
  for (const ConstantKind& kind : constant_kinds()) {
    const std::size_t dot = kind.name.rfind('.');
    if (kind.name.substr(0, dot) != section) continue;
    keys.push_back({kind.name.substr(dot + 1), constant_value(kind), kind.help, "calibrated"});
  }
  return keys;
}

// The limits only keep every time finite, and catch a slipped unit.
ValueSpec constant_value(const ConstantKind& kind) {
  using enum ConstantKind::Unit;
  if (kind.unit == seconds) return value::quantity(parse_time, "0 s", "1 s");
  if (kind.unit == bytes_per_second) return value::quantity(parse_bandwidth, "1 kB/s", "1000 PB/s");
  return value::number(kind.least, kind.unit == share ? 1 : 1e9);
}

std::optional<ConstantId> find_constant(const Constants& constants, std::string_view name) {
  const auto found = std::ranges::lower_bound(constants, name, std::less<>(), &Constant::name);
  if (found == constants.end() || found->name != name) return std::nullopt;
  return found - constants.begin();
}

Kernel for_engine(const Kernel& kernel, Engine engine) {
  if (engine == Engine::none) return kernel;
  Kernel owners;
  for (const std::string& owner : kernel)
    owners.insert(owners.end(), {fmt::format("{}.{}", owner, name_of(engine)), owner});
  return owners;
}

std::optional<ConstantId> find_cost(const Constants& constants, const Kernel& kernel,
                                    std::string_view cost) {
  std::string name;
  name.reserve(96);
  for (const std::string& owner : kernel) {
    name.assign("kernels.").append(owner).append(".").append(cost);
    if (const auto id = find_constant(constants, name)) return id;
  }
  return find_constant(constants, cost);
}

std::optional<ConstantId> stretch_of(const Constants& constants, const Constant& constant) {
  using enum ConstantKind::Scaling;
  const ConstantKind::Scaling scaling = constant.kind->scales_with;
  if (scaling != gpu_work && scaling != gpu_delay) return std::nullopt;
  return find_constant(constants, scaling == gpu_work ? "gpu.work_factor" : "gpu.delay_factor");
}

}  // namespace tokenyard::sim
