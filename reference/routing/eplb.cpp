#include "reference/routing/eplb.h"

#include <cmath>
#include <map>
#include <set>

#include "core/require.h"
#include "reference/exchange/plan.h"
#include "reference/routing/ranking.h"

namespace tokenyard::reference {
namespace {

EplbShape as_planned(EplbShape shape) {
  if (shape.groups % shape.nodes != 0) shape.groups = shape.nodes = 1;
  return shape;
}

struct Item {
  float load = 0;
  Index owner = 0;   ///< Items of one owner may tie freely.
  double error = 0;  ///< How far another order of the sum could move the load.
};

struct Bin {
  float load = 0;
  double error = 0;
  std::vector<Index> items;
};

bool may_swap(const auto& a, const auto& b) {
  return std::fabs(static_cast<double>(a.load) - b.load) <= a.error + b.error;
}

/// The heaviest item first, each to the lightest bin that has room. Returns the items bin by bin.
std::vector<Index> pack(const std::vector<Item>& items, Index bin_count, bool& hangs_on_ties) {
  const Index room = std::ssize(items) / bin_count;
  std::vector<float> loads(items.size());  // Left equal if each item has a bin: no sorting then.
  if (room > 1) std::ranges::transform(items, loads.begin(), &Item::load);
  std::vector<Index> order = top<float>(loads, std::ssize(items));
  if (room == 1) return order;

  std::vector<Bin> bins(bin_count);
  const Item* previous = nullptr;
  for (const Index index : order) {
    const Item& item = items[index];
    Bin& lightest = *std::ranges::min_element(bins, {}, [&](const Bin& bin) {
      return std::pair(std::ssize(bin.items) == room, bin.load);
    });
    const auto is_rival = [&](const Bin& bin) {
      return &bin != &lightest && std::ssize(bin.items) < room && bin.error + lightest.error > 0 &&
             may_swap(bin, lightest);
    };
    if (std::ranges::any_of(bins, is_rival) ||
        (previous != nullptr && previous->owner != item.owner && may_swap(*previous, item))) {
      hangs_on_ties = true;
    }
    previous = &item;
    lightest.load += item.load;
    if (lightest.error + item.error > 0)
      lightest.error += item.error + 0x1p-23 * std::fabs(lightest.load);
    lightest.items.push_back(index);
  }
  order.clear();
  for (const Bin& bin : bins) order.insert(order.end(), bin.items.begin(), bin.items.end());
  return order;
}

/// Whole loads below 2^24 add up exactly in any order.
Item group_item(std::span<const float> loads, Index group) {
  Item item{0, group};
  double magnitudes = 0;
  for (const float load : loads) {
    item.load += load;
    magnitudes += std::fabs(load);
  }
  const bool whole =
      std::ranges::all_of(loads, [](float load) { return load == std::floor(load); });
  if (loads.size() > 2 && (!whole || magnitudes > 0x1p24)) {
    item.error = static_cast<double>(loads.size()) * 0x1p-23 * magnitudes;
  }
  return item;
}

/// Fills the next `slots` slots with the listed experts and their copies.
void fill_node(std::span<const float> loads, std::vector<Index> experts, Index slots, Index gpus,
               Replicas& replicas) {
  const Index listed = std::ssize(experts);
  std::map<Index, Index> counts;
  for (const Index expert : experts) counts[expert] = 1;
  const auto load_of = [&](Index expert) {
    return loads[expert] / static_cast<float>(counts[expert]);
  };
  while (std::ssize(experts) < slots) {
    const Index busiest = std::ranges::max(std::span(experts).first(listed), {}, load_of);
    ++counts[busiest];
    experts.push_back(busiest);
  }
  std::vector<Item> items(slots);
  std::ranges::transform(experts, items.begin(),
                         [&](Index expert) { return Item{load_of(expert), expert}; });
  const std::vector<Index> order = pack(items, gpus, replicas.experts_tie);
  const std::vector<Index> place_of_item = ascending<Index>(order);
  const Index first_slot = std::ssize(replicas.expert_in_slot);
  for (Index i = 0; i < slots; ++i) {
    replicas.expert_in_slot.push_back(experts[order[i]]);
    replicas.slots_of_expert[experts[i]].push_back(first_slot + place_of_item[i]);
  }
}

}  // namespace

Replicas balance_experts(std::span<const float> loads, EplbShape shape) {
  shape = as_planned(shape);
  const Index experts = std::ssize(loads);
  require(experts % shape.groups == 0, "{} experts do not make {} equal groups", experts,
          shape.groups);
  require(shape.gpus % shape.nodes == 0, "{} GPUs do not divide among {} nodes", shape.gpus,
          shape.nodes);
  require(shape.slots % shape.gpus == 0, "{} slots do not divide among {} GPUs", shape.slots,
          shape.gpus);
  require(shape.slots >= experts, "{} slots cannot hold {} experts", shape.slots, experts);
  require(std::ranges::all_of(loads, [](float load) { return std::fabs(load) < 0x1p100F; }),
          "a load is not a number, or is past 2^100");

  const Index size = experts / shape.groups;
  std::vector<Item> groups(shape.groups);
  for (Index group = 0; group < shape.groups; ++group) {
    groups[group] = group_item(loads.subspan(group * size, size), group);
  }
  Replicas replicas{{}, std::vector<std::vector<Index>>(experts)};
  std::vector<Index> listed;
  for (const Index group : pack(groups, shape.nodes, replicas.groups_tie)) {
    for (Index i = 0; i < size; ++i) listed.push_back(group * size + i);
    if (std::ssize(listed) < experts / shape.nodes) continue;
    fill_node(loads, std::exchange(listed, {}), shape.slots / shape.nodes, shape.gpus / shape.nodes,
              replicas);
  }
  return replicas;
}

bool allows_placement(std::span<const float> loads, EplbShape shape, const Replicas& own,
                      std::span<const Index> expert_in_slot) {
  shape = as_planned(shape);
  const Index experts = std::ssize(loads);
  const std::vector<Index> counts = histogram(expert_in_slot, experts);
  if (std::ranges::min(counts) == 0 || std::reduce(counts.begin(), counts.end()) != shape.slots)
    return false;
  const Index per_node = shape.slots / shape.nodes;
  if (!own.groups_tie) {
    const auto role_of = [&](Index expert) {
      return std::pair(own.slots_of_expert[expert][0] / per_node,
                       loads[expert] / static_cast<float>(counts[expert]));
    };
    return own.experts_tie && counts == histogram(own.expert_in_slot, experts) &&
           std::ranges::equal(expert_in_slot, own.expert_in_slot, {}, role_of, role_of);
  }
  for (Index node = 0; node < shape.nodes; ++node) {
    std::set<Index> groups;
    for (const Index expert : expert_in_slot.subspan(node * per_node, per_node)) {
      groups.insert(expert / (experts / shape.groups));
    }
    // As every group is somewhere, no group is then on two nodes.
    if (std::ssize(groups) != shape.groups / shape.nodes) return false;
  }
  return true;
}

}  // namespace tokenyard::reference
