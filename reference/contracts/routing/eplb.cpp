#include "reference/routing/eplb.h"

#include "core/memory.h"
#include "core/number.h"
#include "core/units.h"
#include "reference/contracts/routing/routing.h"
#include "reference/routing/ranking.h"

namespace tokenyard::reference::routing {
namespace {

/// Of one layer, from `phy2log` or else from `log2phy`. Empty if neither was seen.
std::vector<Index> seen_placement(const Call& call, Index layer, Index slots) {
  if (const auto direct = call.seen(0, "phy2log", DType::i64, {call.size("l"), slots})) {
    return load_integers(direct->row(layer));
  }
  const std::optional<ConstView> lists = call.seen(0, "log2phy", DType::i64);
  if (!lists || lists->shape != Shape{call.size("l"), call.size("E"),
                                      lists->shape.empty() ? 0 : lists->shape.back()})
    return {};
  std::vector<Index> experts(slots, -1);
  const std::vector<Index> entries = load_integers(lists->row(layer));
  for (Index i = 0; i < std::ssize(entries); ++i) {
    if (entries[i] >= 0 && entries[i] < slots) experts[entries[i]] = i / lists->shape[2];
  }
  return experts;
}

void adopt(std::vector<Index> expert_in_slot, Replicas& replicas) {
  replicas.expert_in_slot = std::move(expert_in_slot);
  for (std::vector<Index>& slots : replicas.slots_of_expert) slots.clear();
  for (Index slot = 0; slot < std::ssize(replicas.expert_in_slot); ++slot) {
    replicas.slots_of_expert[replicas.expert_in_slot[slot]].push_back(slot);
  }
}

void add_outputs(Call& call, const std::vector<Replicas>& layers, Index slots) {
  Index most = 1;
  for (const Replicas& layer : layers) {
    for (const auto& own : layer.slots_of_expert) most = std::max(most, std::ssize(own));
  }
  const View experts = call.outputs("phy2log", DType::i64, {"l", slots})[0];
  const View counts = call.outputs("logcnt", DType::i64, {"l", "E"})[0];
  const View lists = call.outputs("log2phy", DType::i64, {"l", "E", most})[0];
  const std::optional<ConstView> seen = call.seen(0, "log2phy", DType::i64, lists.shape);
  std::ranges::fill(lists.as<Index>(), -1);
  for (Index layer = 0; layer < std::ssize(layers); ++layer) {
    store_integers(layers[layer].expert_in_slot, experts.row(layer));
    for (Index expert = 0; expert < call.size("E"); ++expert) {
      std::vector<Index> own = layers[layer].slots_of_expert[expert];
      // Replicas of one expert always tie, and upstream's sort is not stable.
      if (seen) own = nearest_order(own, seen->row(layer).row(expert).as<Index>());
      counts.row(layer).as<Index>()[expert] = std::ssize(own);
      std::ranges::copy(own, lists.row(layer).row(expert).as<Index>().begin());
    }
  }
}

}  // namespace

void eplb(Call& call) {
  constexpr Index most = 1 << 14;
  const EplbShape shape{call.integer("num_replicas", 1, most), call.integer("num_groups", 1, most),
                        call.integer("num_nodes", 1, most), call.integer("num_gpus", 1, most)};
  const ConstView loads = call.input("weight", {}, {"l", "E"});
  require_memory(4 * sizeof(Index) * real(loads.rows()) * real(shape.slots), "the placements");
  std::vector<Replicas> layers;
  std::vector<Index> undecided;
  Index loosely_checked = 0;
  for (Index layer = 0; layer < loads.rows(); ++layer) {
    const std::vector<float> own = load(loads.row(layer));
    Replicas& replicas = layers.emplace_back(balance_experts(own, shape));
    std::vector<Index> seen = seen_placement(call, layer, shape.slots);
    if (replicas.groups_tie && seen.empty()) undecided.push_back(layer);
    if (seen == replicas.expert_in_slot || !allows_placement(own, shape, replicas, seen)) continue;
    adopt(std::move(seen), replicas);
    if (replicas.groups_tie) ++loosely_checked;
  }
  add_outputs(call, layers, shape.slots);
  for (const Index layer : undecided) call.expected(0, "logcnt").leave_rows_open(layer, 1);
  if (loosely_checked > 0) {
    call.warn("in " + counted(loosely_checked, "layer") +
              " groups tie and the placement is not the reference's, so it was checked only for "
              "consistency");
  }
}

}  // namespace tokenyard::reference::routing
