#include <algorithm>
#include <cstring>
#include <limits>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/nvlink_one_sided/nvlink_one_sided.h"
#include "reference/contracts/rows.h"
#include "reference/exchange/collectives.h"

namespace tokenyard::reference::nvlink_one_sided {
namespace {

/// Each sender has a block of `max_tokens` rows on each rank.
Layout layout_of(Call& call, const Step& step, Index experts) {
  const Index ranks = call.ranks();
  const auto target = [=](Index id) -> std::optional<Target> {
    if (!step.is_trtllm_comm && (id < 0 || id >= experts)) return std::nullopt;
    // The first ranks hold one more expert, if they do not divide. The division is C's.
    const Index least = experts / ranks;
    const Index larger = experts % ranks;
    const Index rank =
        larger > 0 && id < larger * (least + 1) ? id / (least + 1) : (id - larger) / least;
    require(rank >= 0 && rank < ranks, "there is no expert {} among {}", id, experts);
    return Target{rank, 0};
  };
  Layout layout = by_sender({.target = target}, ranks);
  if (step.is_sentinel) {
    layout.segments = ranks * step.max_tokens;
    layout.segment = [=](const Slot& slot, const Target&) {
      return slot.rank * step.max_tokens + slot.token;
    };
    return with_room(layout, 1);
  }
  layout.order_key = [&call, ranks](const Slot& slot, const Target& to) {
    return call.arbitrary_choice(max_width, slot.rank * ranks + to.rank, slot.token);
  };
  return with_room(layout, step.max_tokens);
}

using Rewrite = std::function<std::uint32_t(std::uint32_t word)>;

Rewrite replacing(std::uint32_t sentinel, std::uint32_t other) {
  return [=](std::uint32_t word) { return word == sentinel ? other : word; };
}

std::uint32_t without_negative_fp4_zeros(std::uint32_t word) {
  for (int shift = 0; shift < 32; shift += 4) {
    if ((word >> shift & 0xF) == 8) word &= ~(0xFU << shift);
  }
  return word;
}

/// By input, what a sender does to each word so that none looks like a row yet to arrive.
Named<Rewrite> sentinel_rewrites(Call& call, Index invalid_id) {
  const std::string format =
      call.choice("dispatch_format", {"BF16", "DeepSeekFp8", "MXFP8", "NVFP4"}, "BF16");
  const Rewrite other_nan = replacing(0xFFFFFFFF, 0x7FFFFFFF);
  Named<Rewrite> all = {{"hidden_states", other_nan},
                        {"topk_ids", replacing(0x88888888, static_cast<std::uint32_t>(invalid_id))},
                        {"topk_weights", other_nan}};
  if (format == "BF16") all["hidden_states"] = replacing(0xFFFFFFFF, 0x7FFF7FFF);
  if (format == "NVFP4") all["hidden_states"] = without_negative_fp4_zeros;
  if (format != "MXFP8") all["hidden_states_scale"] = other_nan;
  return all;
}

void rewrite_words(const View& rows, const Rewrite& rewrite, std::string_view name) {
  std::uint32_t word = 0;
  require(rows.row_bytes() % 4 == 0,
          "the sentinel protocol sends words of 4 bytes, and a row of \"{}\" has {} bytes", name,
          rows.row_bytes());
  for (Index at = 0; at < std::ssize(rows.bytes()); at += 4) {
    std::memcpy(&word, rows.data + at, sizeof word);
    word = rewrite(word);
    std::memcpy(rows.data + at, &word, sizeof word);
  }
}

/// Each payload that is given becomes the output "recv_<name>". Returns those names.
std::vector<std::string> send_payloads(Call& call, const Plan& plan,
                                       const Named<Rewrite>& rewrites) {
  std::vector<std::string> names;
  for (const auto& [name, width] : {std::pair{"hidden_states", "H"},
                                    {"hidden_states_scale", "S"},
                                    {"topk_ids", "K"},
                                    {"topk_weights", "W"}}) {
    if (!names.empty() && !call.has(name)) continue;
    const std::string& output = names.emplace_back(std::string("recv_") + name);
    send_rows(call, plan, output, call.inputs(name, {}, {"t", width}));
    const auto rewrite = rewrites.find(name);
    for (Index rank = 0; rewrite != rewrites.end() && rank < call.ranks(); ++rank)
      rewrite_words(call.expected(rank, output).tensor.view(), rewrite->second, rewrite->first);
  }
  return names;
}

/// A token takes its row by an atomic add. The senders' tables, where they were seen, say which.
void follow_senders(Call& call, Plan& plan, Index max_tokens,
                    const std::vector<std::string>& names) {
  std::vector<std::optional<ConstView>> tables(call.ranks());
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    tables[rank] =
        call.seen(rank, "topk_target_indices", DType::i32, {plan.tokens(rank), plan.top_k});
  }
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    // Each row's token, counted from 1.
    Tensor planned(DType::i64, {plan.received_rows(rank)});
    Tensor seen = planned;
    plan.for_each_row(rank, [&](Index row, const Slot& slot) {
      const std::optional<ConstView>& table = tables[slot.rank];
      if (!table) return;
      planned.view().as<Index>()[row] = slot.token + 1;
      const Index index = table->as<std::int32_t>()[plan.cell(slot)];
      if (index >= 0 && index < max_tokens)
        seen.view().as<Index>()[slot.rank * max_tokens + index] = slot.token + 1;
    });
    follow_outputs(call, plan, rank, names, {}, {{planned.view(), seen.view()}});
  }
}

/// The output `name`, [t, K]: an entry for each rank's first slot, and -1 in the others.
void add_table(Call& call, const Plan& plan, const std::string& name,
               const std::function<Index(const Place&)>& entry_of) {
  call.integer_outputs(name, DType::i32, {"t", "K"}, [&](Index rank) {
    std::vector<Index> table(plan.ranks[rank].places.size(), -1);
    plan.for_each_slot(rank, [&](const Slot& slot, const Place& place) {
      if (plan.ranks[place.rank].sources[place.row] == slot)
        table[plan.cell(slot)] = entry_of(place);
    });
    return table;
  });
}

}  // namespace

void dispatch(Call& call) {
  using Id = std::numeric_limits<std::int32_t>;
  const Step step = read_step(call);
  const Index experts = call.integer("num_experts", call.ranks(), max_capture_experts);
  const Index invalid_id = call.integer("invalid_expert_id", Id::min(), Id::max(), -1);
  require(invalid_id < 0 || invalid_id >= experts, "invalid_expert_id is {}, which is an expert",
          invalid_id);
  Plan plan = plan_rows(call, read_routing(call, "topk_ids", DType::i32, step.max_tokens),
                        layout_of(call, step, experts));
  Requirements limits = kernel_limits(step, call.ranks(), plan.top_k);
  if (!step.is_trtllm_comm) limits.add({multiple("the expert count", experts, call.ranks())});
  warn_of_limits(call, limits);

  const std::vector<std::string> names = send_payloads(
      call, plan, step.is_sentinel ? sentinel_rewrites(call, invalid_id) : Named<Rewrite>());
  add_table(call, plan, "topk_target_ranks", &Place::rank);
  if (!step.is_sentinel) {
    follow_senders(call, plan, step.max_tokens, names);
    add_table(call, plan, "topk_target_indices",
              [&](const Place& place) { return place.row % step.max_tokens; });
  }
  for (const std::string& name : names) {
    if (name != "recv_topk_ids") leave_padding_open(call, plan, name);
  }
  call.amend("recv_topk_ids", [&](Expected& ids, Index rank) {
    for (Index row = 0; row < plan.received_rows(rank); ++row) {
      if (plan.ranks[rank].sources[row]) continue;
      std::ranges::fill(ids.tensor.view().row(row).as<std::int32_t>(),
                        static_cast<std::int32_t>(invalid_id));
    }
  });

  if (!call.has("eplb_local_stats")) return;
  require(!step.is_sentinel, "a step with \"eplb_local_stats\" takes the fence protocol");
  const Views stats = call.inputs("eplb_local_stats", {DType::i32}, {"X"});
  require(call.size("X") <= experts, "\"eplb_local_stats\" has {} entries, for {} experts",
          call.size("X"), experts);
  allgather(stats, call.outputs("eplb_gathered_stats", DType::i32, {call.ranks(), "X"}));
}

}  // namespace tokenyard::reference::nvlink_one_sided
