// The allreduce of TensorRT-LLM and SGLang, on peer memory. In one shot each rank gets all of every
// other's buffer. In two it gets its own slice of each, and then every other rank's sum.
#include "core/require.h"
#include "sim/ops/collectives/collective.h"
#include "sim/ops/collectives/patterns.h"

namespace tokenyard::sim {

std::vector<Schedule> custom_allreduce_schedules(const Collective& collective,
                                                 const Cluster& cluster) {
  require(collective.kind == Collective::Kind::all_reduce, "{} has only all_reduce, not {}",
          collective.library, name_of(collective.kind));
  struct Shots {
    std::string_view name;
    Index count;
  };
  std::vector<Shots> all = {{"one-shot", 1}, {"two-shot", 2}};
  if (collective.algorithm != "auto") all = {find_named(all, collective.algorithm, "algorithm")};

  const Index ranks = cluster.ranks();
  std::vector<Schedule> schedules;
  for (const Shots& shots : all) {
    const Bytes part = collective.size / (shots.count == 1 ? 1 : real(ranks));
    const double per_sm = part.value * real(ranks) / real(cluster.topology.gpu.sms);
    schedules.push_back(in_sequence(with_leg(
        {.name = shots.name,
         .kernel = {collective.library + "." + std::string(shots.name), collective.library},
         .delays = {{"startup"}, skew_of(ranks)},
         .repeat = shots.count},
        {.payload = part,
         .flows = all_pairs(ranks),
         .chains = {{"waiting for peers", {{"hop"}}}, {"copying SMs", {{"sm_copy", per_sm}}}}})));
  }
  return schedules;
}

reference::Requirements custom_allreduce_requirements(const Collective& collective,
                                                      const Cluster& cluster) {
  return {collective.library + "'s own allreduce",
          {reference::at_most("the count of NVLink domains", Domains(cluster).count(), 1)}};
}

}  // namespace tokenyard::sim
