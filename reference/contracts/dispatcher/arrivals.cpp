#include "reference/contracts/dispatcher/arrivals.h"

#include <cmath>
#include <list>
#include <unordered_map>

#include "core/number.h"
#include "core/require.h"

namespace tokenyard::reference::dispatcher {
namespace {

std::vector<std::vector<Index>> read_holders(Call& call) {
  const Index experts = call.integer("num_experts", 1, max_capture_experts);
  std::vector<Index> homes(experts);
  for (Index id = 0; id < experts; ++id) homes[id] = id * call.ranks() / experts;
  homes = call.integers("expert_rank", homes);
  require(std::ssize(homes) == experts, "\"expert_rank\" has {} entries for {} experts",
          homes.size(), experts);
  std::vector<std::vector<Index>> holders(experts);
  const auto add = [&](Index id, Index rank) {
    require(id >= 0 && id < experts && rank >= 0 && rank < call.ranks(),
            "expert {} of {} cannot be on rank {} of {}", id, experts, rank, call.ranks());
    holders[id].push_back(rank);
  };
  for (Index id = 0; id < experts; ++id) add(id, homes[id]);
  const std::vector<Index> replicas = call.integers("replicas", std::vector<Index>{});
  require(replicas.size() % 2 == 0, "\"replicas\" must hold pairs of an expert and a rank");
  for (std::size_t i = 0; i < replicas.size(); i += 2) add(replicas[i], replicas[i + 1]);
  return holders;
}

double largest_in(std::span<const float> values) {
  double most = 0;
  for (const float value : values) most = std::max<double>(most, std::fabs(value));
  return most;
}

/// The slots of one expert that have no row yet.
class Waiting {
 public:
  explicit Waiting(const Sent& sent) : sent_(sent) {}

  /// Quantized rows cannot be looked up, and are all under one key.
  void add(const Slot& slot, std::uint64_t key) {
    Alike& own = by_key_[sent_.is_quantized() ? 0 : key];
    own.has_twins = !own.slots.empty() && !sent_.is_quantized();
    own.slots.emplace_back(slot,
                           sent_.is_quantized() ? sent_.bounds_of(slot) : std::vector<Range>{});
  }

  void take(Arrivals& arrivals, Index row) {
    const auto found = by_key_.find(sent_.is_quantized() ? 0 : fingerprint(arrivals.rows.row(row)));
    if (found == by_key_.end()) return;
    auto& slots = found->second.slots;
    const std::vector<float> values =
        sent_.is_quantized() ? load(arrivals.rows.row(row)) : std::vector<float>{};
    const auto own = std::ranges::find_if(slots, [&](const auto& slot) {
      return std::ranges::equal(slot.second, values,
                                [](const Range& range, float value) { return range.holds(value); });
    });
    if (own == slots.end()) return;
    arrivals.slots[row] = own->first;
    arrivals.has_twin[row] = found->second.has_twins;
    slots.erase(own);
  }

  void move_rest_to(std::vector<Slot>& left) const {
    const auto first = std::ssize(left);
    for (const auto& [key, own] : by_key_) {
      for (const auto& [slot, bounds] : own.slots) left.push_back(slot);
    }
    std::ranges::sort(left.begin() + first, left.end(), {},
                      [](const Slot& own) { return std::tuple(own.rank, own.token, own.k); });
  }

 private:
  struct Alike {
    std::list<std::pair<Slot, std::vector<Range>>> slots;
    bool has_twins = false;
  };

  const Sent& sent_;
  std::unordered_map<std::uint64_t, Alike> by_key_;
};

}  // namespace

std::uint64_t fingerprint(const ConstView& row) {
  std::vector<float> values = load(row);
  for (float& value : values) value = std::isnan(value) ? NAN : value + 0.0F;
  // FNV-1a by words, with a shift that brings the high bits down.
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const float value : values) {
    hash = (hash ^ std::bit_cast<std::uint32_t>(value)) * 0x100000001B3;
    hash ^= hash >> 29;
  }
  return hash;
}

Sent::Sent(Call& call)
    : x(call.inputs("x", wide_floats, {"t", "H"})),
      routing(read_routing(call, "ids")),
      holders(read_holders(call)),
      wire_(call.choice("wire", {"none", "fp8-tensor", "fp8-block", "nvfp4"}, "none")),
      block_(call.integer("wire_block", 1, max_width, wire_ == "nvfp4" ? 16 : 128)) {
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    for (const Index id : routing.ranks[rank].ids)
      require(id >= -1 && id < std::ssize(holders),
              "rank {} has the id {}; the experts are 0 to {}, and -1 is none", rank, id,
              holders.size() - 1);
    if (!is_quantized()) continue;
    const std::vector<float> values = load(x[rank]);
    require(std::ranges::all_of(values, [](float own) { return std::isfinite(own); }),
            "values that are not finite have no {} form", wire_);
    largest_ = std::max(largest_, largest_in(values));
  }
}

/// A scale may be rounded up to a power of two, and a tensor's may be that of all ranks together.
std::vector<Range> Sent::bounds_of(const Slot& slot) const {
  const std::vector<float> values = load(row_of(slot));
  std::vector<Range> bounds;
  for (Index first = 0; first < std::ssize(values); first += block_) {
    const auto block =
        std::span(values).subspan(first, std::min(block_, std::ssize(values) - first));
    const double most = std::max(wire_ == "fp8-tensor" ? largest_ : largest_in(block), 1e-4);
    // Half of the smallest step; in NVFP4 also of the step of its FP8 scales.
    const double floor =
        wire_ == "nvfp4" ? most / 6 * 0.27 + largest_ / 448 * 0x1p-10 : most / 224 * 0x1p-10;
    const double share =
        (wire_ == "nvfp4" ? 0.2 : 0x1p-4) + 3 * unit_roundoff(x[0].dtype) + 0x1p-20;
    for (const float value : block)
      bounds.push_back(around(value, share * std::fabs(value) + floor));
  }
  return bounds;
}

std::vector<Slot> match(const Sent& sent, std::vector<Arrivals>& ranks) {
  std::vector<Waiting> waiting(sent.holders.size(), Waiting(sent));
  for (Index rank = 0; rank < std::ssize(ranks); ++rank) {
    for (Index token = 0; token < sent.x[rank].rows(); ++token) {
      const std::uint64_t key = fingerprint(sent.x[rank].row(token));
      for (Slot slot{rank, token, 0}; slot.k < sent.routing.top_k; ++slot.k) {
        if (sent.id_of(slot) >= 0) waiting[sent.id_of(slot)].add(slot, key);
      }
    }
  }
  for (Index rank = 0; rank < std::ssize(ranks); ++rank) {
    Arrivals& own = ranks[rank];
    own.slots.resize(own.experts.size());
    own.has_twin.resize(own.experts.size());
    for (Index row = 0; row < std::ssize(own.experts); ++row) {
      if (sent.holds(rank, own.experts[row])) waiting[own.experts[row]].take(own, row);
    }
  }
  std::vector<Slot> left;
  for (const Waiting& own : waiting) own.move_rest_to(left);
  return left;
}

}  // namespace tokenyard::reference::dispatcher
