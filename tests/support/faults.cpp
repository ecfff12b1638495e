#include "tests/support/faults.h"

#include <algorithm>
#include <cmath>

#include "core/number.h"
#include "oracle/case_generators.h"
#include "oracle/values.h"
#include "reference/contracts/contract.h"

namespace tokenyard::test {
namespace {

using Floats = std::vector<float>;
using Apply = std::function<void(const Scene&)>;

/// Writes the reference's answer for `source` into the call's outputs, as far as they have room.
void fill(Capture& call, const Capture& source) {
  const Answer right = answer(source, {.needs_bounds = false});
  for (std::size_t rank = 0; rank < call.ranks.size(); ++rank) {
    for (auto& [name, tensor] : call.ranks[rank].outputs) {
      const Named<Expected>& own = right.ranks[right.common ? 0 : rank];
      if (!own.contains(name)) continue;
      const auto bytes = own.at(name).tensor.view().bytes();
      std::copy_n(bytes.begin(), std::min(bytes.size(), tensor.view().bytes().size()),
                  tensor.view().data);
    }
  }
}

Capture inputs_only(Capture call) {
  for (RankCall& rank : call.ranks) rank.outputs.clear();
  return call;
}

ConstView flat_rows(const ConstView& view) {
  const Index width = view.shape.size() < 2 ? 1 : view.shape.back();
  return {view.data, view.dtype, {view.size() / width, width}};
}

View rows_of(Tensor& tensor) {
  return {tensor.view().data, tensor.dtype(), flat_rows(tensor.view()).shape};
}

class Simulated : public Executor {
 public:
  explicit Simulated(Fault fault) : fault_(std::move(fault)) {}

  bool serves(std::string_view /*operation*/) const override { return true; }
  std::optional<Failure> open(const Params& /*params*/) override {
    previous_.reset();
    return std::nullopt;
  }
  void close() override {}

  std::optional<Failure> call(Index handle, Index /*burst*/, Capture& capture) override {
    fill(capture, inputs_only(capture));
    if (!fault_.operation.empty() && capture.operation != fault_.operation) return std::nullopt;
    const Capture right = capture;
    fault_.apply({capture, handle, calls_++, previous_ ? &*previous_ : nullptr});
    previous_ = right;
    judged(right, capture);
    return std::nullopt;
  }

  std::function<void(const Capture& right, const Capture& got)> judged = [](const Capture&,
                                                                            const Capture&) {};

 private:
  Fault fault_;
  Index calls_ = 0;
  std::optional<Capture> previous_;
};

// Kinds of fault.

/// Answers another question.
Apply as_if(const std::function<void(Capture&, const Scene&)>& change) {
  return [=](const Scene& scene) {
    Capture source = inputs_only(scene.call);
    change(source, scene);
    try {
      fill(scene.call, source);
    } catch (const InputError&) {
      return;  // The fault has no room to show in this call.
    }
  };
}

Apply with_param(const std::string& name, const Params::mapped_type& value) {
  return as_if([=](Capture& source, const Scene&) { source.params[name] = value; });
}

void change_values(Tensor& tensor, const std::function<float(float)>& change) {
  Floats all = load(tensor.view());
  std::ranges::transform(all, all.begin(), change);
  store(all, tensor.view());
}

Apply with_input(const std::string& name, const std::function<float(float)>& change) {
  return as_if([=](Capture& source, const Scene&) {
    for (RankCall& rank : source.ranks) change_values(rank.inputs.at(name), change);
  });
}

Apply on_output(const std::string& name,
                const std::function<void(const View& rows, const Scene&, Index rank)>& change) {
  return [=](const Scene& scene) {
    for (Index rank = 0; rank < std::ssize(scene.call.ranks); ++rank) {
      const View rows = rows_of(scene.call.ranks[rank].outputs.at(name));
      if (rows.rows() > 0) change(rows, scene, rank);
    }
  };
}

Apply scaled(const std::string& name, float factor) {
  return [=](const Scene& scene) {
    for (RankCall& rank : scene.call.ranks)
      change_values(rank.outputs.at(name), [=](float value) { return value * factor; });
  };
}

/// Works each token's sum out in another way.
Apply summed(const std::string& name,
             const std::function<Floats(Sum, Index columns, Index token)>& how) {
  return [=](const Scene& scene) {
    const Answer right = answer(scene.call);
    for (std::size_t rank = 0; rank < right.ranks.size(); ++rank) {
      const View rows = scene.call.ranks[rank].outputs.at(name).view();
      for (Index token = 0; token < rows.rows(); ++token) {
        store(how(right.ranks[rank].at(name).sums[token], rows.row_size(), token), rows.row(token));
      }
    }
  };
}

Apply with_sum(const std::string& name, const std::function<void(Sum&, Index token)>& change) {
  return summed(name, [=](Sum sum, Index columns, Index token) {
    change(sum, token);
    return evaluate(sum, columns);
  });
}

/// Adds `carry` to each FP32 sum's bits, and cuts them off.
Apply cut_to_bf16(std::uint32_t carry) {
  return summed("tokens", [=](Sum sum, Index columns, Index) {
    sum.rounds_to = DType::f32;
    Floats values = evaluate(sum, columns);
    for (float& value : values)
      value =
          std::isnan(value)
              ? value
              : std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + carry) & 0xFFFF0000);
    return values;
  });
}

void poison_bytes(const View& view) { std::ranges::fill(view.bytes(), poison); }

void copy_old_row(const View& rows, const Scene& scene, Index rank, const std::string& name,
                  Index columns) {
  if (scene.previous == nullptr) return;
  const ConstView old = flat_rows(scene.previous->ranks[rank].outputs.at(name).view());
  if (old.rows() > 0)
    std::ranges::copy(old.row(0).slice(0, std::min(columns, old.row_size())).bytes(), rows.data);
}

void minus_one_is_last(Capture& source, const Scene& /*scene*/) {
  source.params["max_recv"] = 1024;
  for (RankCall& rank : source.ranks)
    std::ranges::replace(rank.inputs.at("topk_idx").view().as<Index>(), -1,
                         param<Index>(source.params, "num_experts") - 1);
}

void takes_other_handle(Capture& source, const Scene& scene) {
  for (std::size_t rank = 0; scene.previous != nullptr && rank < source.ranks.size(); ++rank) {
    source.ranks[rank].inputs["topk_idx"] = scene.previous->ranks[rank].inputs.at("topk_idx");
  }
}

void transposes_scales(const Scene& scene) {
  for (RankCall& rank : scene.call.ranks) {
    const Tensor before = rank.outputs.at("recv_sf");
    const Index rows = before.shape()[1];
    const Index blocks = before.shape()[2];
    for (Index i = 0; i < before.view().size(); ++i) {
      const Index within = i % (rows * blocks);
      rank.outputs.at("recv_sf").view().as<float>()[i - within + within % blocks * rows +
                                                    within / blocks] = before.view().as<float>()[i];
    }
  }
}

/// A full list's last row lands on the first of the next list.
void overruns_full_list(const View& rows, const Scene& scene, Index rank) {
  const std::vector<Index> counts =
      load_integers(scene.call.ranks[rank].outputs.at("recv_count").view());
  const Index room = rows.rows() / std::ssize(counts);
  for (Index list = 0; list < std::ssize(counts); ++list) {
    const Index next = (list + 1) % std::ssize(counts) * room;
    if (counts[list] == room)
      std::ranges::copy(rows.row(list * room + room - 1).bytes(), rows.row(next).data);
  }
}

void skips_when_empty(const View& rows, const Scene& scene, Index rank, const std::string& side) {
  const RankCall& own = scene.call.ranks[rank];
  const bool is_empty = side == "sender" ? own.inputs.at("topk_idx").shape()[0] == 0
                                         : own.inputs.at("expert_output").shape()[0] == 0;
  if (is_empty) poison_bytes(rows);
}

void leaks_spare_row(const View& rows, const Scene& scene, Index rank) {
  const ConstView given = scene.call.ranks[rank].inputs.at("expert_tokens").view();
  Floats sum = load(rows.row(0));
  std::ranges::transform(sum, load(given.row(given.rows() - 1)), sum.begin(),
                         [](float a, float b) { return a + 0 * b; });
  store(sum, rows.row(0));
}

void keeps_old_ids(const View& ids, const Scene& /*scene*/, Index /*rank*/) {
  for (Index& id : ids.as<Index>()) {
    if (id < 0) std::ranges::fill(std::as_writable_bytes(std::span(&id, 1)), poison);
  }
}

std::vector<Fault> moving_faults() {
  const std::string flat = "nccl-ep/flat";
  const std::string dispatch = "nccl-ep.dispatch";
  const std::string rows = "recv_tokens";
  return {
      {"an empty sender skips the call", "not-written", flat, dispatch,
       on_output(rows, [](const View& all, const Scene& scene,
                          Index rank) { skips_when_empty(all, scene, rank, "sender"); })},
      {"an empty receiver skips combine", "not-written", "mindspeed/exchange", "mindspeed.combine",
       on_output("output", [](const View& all, const Scene& scene,
                              Index rank) { skips_when_empty(all, scene, rank, "receiver"); })},
      {"offsets wrap at 2^16 elements", "not-written", flat, dispatch,
       on_output(rows,
                 [](const View& all, const Scene&, Index) {
                   const Index first = divide_up(1 << 16, all.row_size());
                   if (all.rows() > first) poison_bytes(all.slice(first, all.rows() - first));
                 })},
      {"-1 is the last expert", "minus-one-as-index", flat, dispatch, as_if(minus_one_is_last)},
      {"a repeated id is counted twice", "wrong-count", flat, dispatch,
       on_output("expert_counts",
                 [](const View& counts, const Scene& scene, Index rank) {
                   std::vector<Index> all(counts.rows());
                   for (const RankCall& sender : scene.call.ranks) {
                     for (const Index id : sender.inputs.at("topk_idx").view().as<Index>()) {
                       if (id >= 0 && id / counts.rows() == rank) ++all[id % counts.rows()];
                     }
                   }
                   store_integers(all, counts);
                 })},
      {"unused slots keep old ids", "not-written", flat, dispatch,
       on_output("recv_topk_idx", keeps_old_ids)},
      {"rows are copied in whole blocks of 32", "tail-lost", flat, dispatch,
       on_output(rows,
                 [](const View& all, const Scene&, Index) {
                   const Index tail = all.row_size() > 32 ? all.row_size() % 32 : 0;
                   for (Index row = 0; row < all.rows(); ++row)
                     poison_bytes(all.row(row).slice(all.row_size() - tail, tail));
                 })},
      {"two rows are swapped", "rows-swapped", flat, dispatch,
       on_output(rows,
                 [](const View& all, const Scene&, Index) {
                   std::ranges::swap_ranges(all.row(0).bytes(), all.row(1).bytes());
                 })},
      {"a row is read one too early", "wrong-row", flat, dispatch,
       on_output(rows, [](const View& all, const Scene&,
                          Index) { std::ranges::copy(all.row(0).bytes(), all.row(1).data); })},
      {"one stale row in a thousand calls", "stale", flat, dispatch,
       on_output(rows,
                 [=](const View& all, const Scene& scene, Index rank) {
                   if (rank == 1 && scene.number % 1000 == 999)
                     copy_old_row(all, scene, rank, rows, all.row_size());
                 }),
       true},
      {"a handle takes the routing of another", "wrong-handle", flat, dispatch,
       as_if(takes_other_handle)},
      {"padding is not zeroed", "not-written", "nccl-ep/expert-major", dispatch,
       on_output(rows,
                 [](const View& all, const Scene&, Index) {
                   for (Index row = 0; row < all.rows(); ++row) {
                     if (std::ranges::count(all.row(row).bytes(), std::byte{0}) == all.row_bytes())
                       poison_bytes(all.row(row));
                   }
                 })},
      {"a hot expert overruns its neighbour", "wrong-row", "deepep/ll", "deepep.ll_dispatch",
       on_output("recv_x", overruns_full_list)},
      {"FP8 scales are transposed", "wrong-stride", "deepep/ll-fp8", "deepep.ll_dispatch",
       transposes_scales},
      {"FP8 scales are rounded unasked", "wrong-mode", "deepep/ll-fp8", "deepep.ll_dispatch",
       as_if([](Capture& source, const Scene&) { source.params["round_scale"] = true; })},
      {"padding enters an FP8 scale", "scaled", "deepep/ll-fp8", "deepep.ll_dispatch",
       scaled("recv_sf", 0x1p60F)},
      {"counts ignore the alignment", "wrong-count", "deepep/normal", "deepep.v1_dispatch",
       with_param("expert_alignment", 1)},
  };
}

std::vector<Fault> summing_faults() {
  const std::string flat = "nccl-ep/flat";
  const std::string combine = "nccl-ep.combine";
  const std::string weighted = "deepep.ll_combine";
  return {
      {"a token's last row is lost", "missing-contribution", flat, combine,
       with_sum("tokens",
                [](Sum& sum, Index token) {
                  if (token == 5 && !sum.terms.empty()) sum.terms.pop_back();
                })},
      {"a row is added twice", "doubled-contribution", flat, combine,
       with_sum("tokens",
                [](Sum& sum, Index) {
                  if (sum.terms.size() > 1) sum.terms.push_back(sum.terms[0]);
                })},
      {"a spare row is added with weight 0", "padding-leak", flat, combine,
       on_output("tokens", leaks_spare_row)},
      {"sums are truncated", "truncation", flat, combine, cut_to_bf16(0)},
      {"ties round away from zero", "ties-away", flat, combine, cut_to_bf16(0x8000)},
      {"sums are kept in BF16", "narrow-accumulation", flat, combine,
       with_sum("tokens", [](Sum& sum, Index) { sum.step = Sum::Step::narrow_add; })},
      {"ranks are summed in reverse", "other-order", flat, combine,
       with_sum("tokens",
                [](Sum& sum, Index) { sum.terms = {sum.terms.rbegin(), sum.terms.rend()}; })},
      {"nodes are summed as one", "other-order", flat, combine, with_param("ranks_per_node", 4)},
      {"a sum starts from its first term", "sign-of-zero", flat, combine,
       with_sum("tokens", [](Sum& sum, Index) { sum.start = Sum::Start::first_term; })},
      {"subnormals are flushed", "flushed-subnormals", flat, combine,
       summed("tokens",
              [](const Sum& sum, Index columns, Index) {
                Floats values = evaluate(sum, columns);
                for (float& value : values)
                  value =
                      std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
                return values;
              })},
      {"a rare race leaves 8 old values", "stale", flat, combine,
       on_output("tokens",
                 [](const View& all, const Scene& scene, Index rank) {
                   if (rank == 0 && scene.number % 50 == 49)
                     copy_old_row(all, scene, rank, "tokens", 8);
                 })},
      {"a token that went nowhere is not cleared", "not-written", flat, combine,
       on_output("tokens",
                 [](const View& all, const Scene& scene, Index rank) {
                   const auto ids =
                       scene.call.ranks[rank].inputs.at("topk_idx").view().row(0).as<Index>();
                   if (std::ranges::max(ids) < 0) poison_bytes(all.row(0));
                 })},
      {"weights are applied twice", "weights-twice", "deepep/ll", weighted,
       with_input("topk_weights", [](float weight) { return weight * weight; })},
      {"weights are never applied", "weights-missing", "deepep/ll", weighted,
       with_input("topk_weights", [](float) { return 1.0F; })},
      {"weights are narrowed to BF16", "narrow-accumulation", "deepep/ll", weighted,
       with_input("topk_weights", [](float weight) { return round_to(DType::bf16, weight); })},
      {"products are not fused", "other-order", "deepep/ll", weighted,
       with_sum("combined_x", [](Sum& sum, Index) { sum.step = Sum::Step::add; })},
      {"the routing scale is applied again", "scaled", "deepep/ll", weighted,
       scaled("combined_x", 2.5F)},
      {"the bias is forgotten", "missing-contribution", "deepep/normal", "deepep.v1_combine",
       as_if([](Capture& source, const Scene&) {
         for (RankCall& rank : source.ranks) rank.inputs.erase("bias_1");
       })},
      {"the router's gradient is divided by the ranks", "scaled", "mindspeed/f32-weights",
       "mindspeed.combine", scaled("grad_routing_weights", 0.25F)},
      {"weights' gradients stay packed", "wrong-stride", flat, "nccl-ep.dispatch_backward",
       on_output("grad_topk_weights",
                 [](const View& all, const Scene&, Index) {
                   for (Index row = 0; row < all.rows(); ++row)
                     std::ranges::reverse(all.row(row).as<float>());
                 })},
      {"experts' gradients are times the ranks", "scaled", "mindspeed/layer", "mindspeed.backward",
       scaled("grad_fc2_weight", 4)},
      {"a gate ignores its groups", "wrong-index", "routing/gates", "routing.deepseek_v3",
       with_param("topk_groups", 4)},
  };
}

/// Changes the rows of a gate's output whose logits `applies` to.
Apply on_gate_rows(const std::string& name, bool (*applies)(const Floats& logits),
                   void (*change)(const View& row, Index tokens)) {
  return on_output(name, [=](const View& all, const Scene& scene, Index) {
    const ConstView logits = scene.call.ranks[0].inputs.at("logits").view();
    for (Index token = 0; token < all.rows(); ++token) {
      if (applies(load(logits.row(token)))) change(all.row(token), all.rows());
    }
  });
}

Apply zeroed_from(const std::string& name, Index first) {
  return on_output(name, [=](const View& all, const Scene&, Index) {
    if (all.rows() > first)
      std::ranges::fill(all.slice(first, all.rows() - first).bytes(), std::byte{0});
  });
}

/// Those that only a large size or an extreme value shows.
std::vector<Fault> extreme_faults() {
  const std::string gates = "routing/gates";
  return {
      {"counts are kept in BF16", "wrong-count", "mindspeed/exchange", "mindspeed.preprocess",
       on_output("tokens_per_expert",
                 [](const View& all, const Scene&, Index) {
                   for (Index& count : all.as<Index>())
                     count = std::llround(round_to(DType::bf16, static_cast<float>(count)));
                 })},
      {"counts are kept in 16 bits", "wrong-count", "mindspeed/exchange", "mindspeed.preprocess",
       on_output("input_splits",
                 [](const View& all, const Scene&, Index) {
                   for (Index& count : all.as<Index>()) count %= 65536;
                 })},
      {"each block of 256 tokens starts anew", "wrong-row", "deepep/ll", "deepep.ll_dispatch",
       as_if([](Capture& source, const Scene&) {
         const View x = source.ranks[0].inputs.at("x").view();
         for (Index token = 256; token < x.rows(); ++token)
           std::ranges::copy(x.row(token % 256).bytes(), x.row(token).data);
       })},
      {"one sender's scale is used for all", "scaled", "deepep/ll-nvfp4",
       "deepep.nvfp4_ll_dispatch", as_if([](Capture& source, const Scene&) {
         for (RankCall& rank : source.ranks)
           rank.inputs["x_global_scale"] = source.ranks[0].inputs.at("x_global_scale");
       })},
      {"a layer loses the tokens past the 64th", "zeroed", "mindspeed/layer", "mindspeed.forward",
       zeroed_from("output", 64)},
      {"a fused layer loses them", "zeroed", "mega-moe/layer", "mega-moe.forward",
       zeroed_from("y", 64)},
      {"a shared expert counts on each rank", "scaled", "mega-moe/shared-expert",
       "mega-moe.forward", as_if([](Capture& source, const Scene&) {
         for (std::uint8_t& scale :
              source.common.inputs.at("shared_l2_sf").view().as<std::uint8_t>())
           scale += 2;
       })},
      {"a gate gives zeros past 32 experts", "zeroed", gates, "routing.softmax_topk",
       on_gate_rows(
           "weights", [](const Floats& logits) { return logits.size() > 32; },
           [](const View& row, Index) { std::ranges::fill(row.bytes(), std::byte{0}); })},
      {"NaN logits repeat an id", "wrong-index", gates, "routing.softmax_topk",
       on_gate_rows(
           "ids", [](const Floats& logits) { return std::isnan(logits[0]); },
           [](const View& row, Index) { std::ranges::fill(row.as<Index>(), 0); })},
      {"sigmoids that underflow give 0/0", "padding-leak", gates, "routing.deepseek_v3",
       on_gate_rows(
           "weights", [](const Floats& logits) { return std::ranges::max(logits) < -110; },
           [](const View& row, Index) { std::ranges::fill(row.as<float>(), NAN); })},
      {"ties break by the size of the batch", "unstable-ties", gates, "routing.softmax_topk",
       on_gate_rows(
           "ids",
           [](const Floats& logits) { return std::ranges::count(logits, 0) == std::ssize(logits); },
           [](const View& row, Index tokens) { row.as<Index>()[0] = 16 + tokens % 16; })},
  };
}

// What a correct implementation may do.

/// Shuffles the first `counts[i]` rows of each list of `room`, in all the outputs alike.
void shuffle_lists(Named<Tensor>& outputs, const std::vector<std::string>& names, Index rows,
                   const std::vector<Run>& lists, Random& random) {
  for (const Run& list : lists) {
    const std::vector<Index> order = random.permutation(list.count);
    for (const std::string& name : names) {
      if (!outputs.contains(name) || list.count == 0) continue;
      const Tensor before = outputs.at(name);
      const Index bytes = std::ssize(before.view().bytes()) / rows;
      for (Index i = 0; i < list.count; ++i) {
        std::copy_n(before.view().data + (list.first + order[i]) * bytes, bytes,
                    outputs.at(name).view().data + (list.first + i) * bytes);
      }
    }
  }
}

void shuffle_witnesses(const std::string& operation, RankCall& rank, Random& random) {
  // Later steps would start from these, which stay in the old order.
  for (const char* name : {"l2_acts", "l2_acts_sf", "slots"}) rank.outputs.erase(name);
  for (const char* counts : {"recv_count", "src_rank_counts", "expert_counts"}) {
    if (!operation.ends_with("ll_dispatch") || !rank.outputs.contains(counts)) continue;
    const Shape shape =
        rank.outputs.at(rank.outputs.contains("recv_x") ? "recv_x" : "recv_tokens").shape();
    std::vector<Run> lists;
    for (const Index count : load_integers(rank.outputs.at(counts).view()))
      lists.push_back({std::ssize(lists) * shape[1], count});
    shuffle_lists(rank.outputs,
                  {"recv_tokens", "recv_scales", "recv_topk_idx", "recv_topk_weights", "recv_x",
                   "recv_sf", "src_info"},
                  shape[0] * shape[1], lists, random);
  }
  for (const char* name :
       {"recv_src", "send_indices", "src", "layout_range", "topk_target_indices"}) {
    if (!rank.outputs.contains(name) || operation.ends_with("prepare_indices")) continue;
    const Index rows = name == std::string("layout_range") ? rank.outputs.at(name).view().size()
                                                           : rank.outputs.at(name).shape()[0];
    shuffle_lists(rank.outputs, {name}, rows, {{0, rows}}, random);
  }
}

/// Shuffles the outputs that show the order, freely. The reference then supplies the allowed result
/// that is nearest to that, so this shuffler need not know the rules.
void shuffles(const Scene& scene, std::uint64_t seed) {
  Random random(seed, Purpose::cases, scene.number);
  Capture wish = scene.call;
  for (RankCall& rank : wish.ranks) shuffle_witnesses(wish.operation, rank, random);
  const Answer right = answer(wish, {.needs_bounds = false});
  fill(scene.call, wish);
  for (std::size_t rank = 0; rank < wish.ranks.size(); ++rank) {
    for (auto& [name, tensor] : scene.call.ranks[rank].outputs) {
      const Index bytes = bits_of(tensor.dtype()) / 8;
      for (const Run& run : right.ranks[right.common ? 0 : rank].at(name).unspecified) {
        std::fill_n(tensor.view().data + run.first * bytes, run.count * bytes,
                    static_cast<std::byte>(random.bits()));
      }
    }
  }
}

/// Bounded sums, in a shuffled order.
void reorders_sums(const Scene& scene, std::uint64_t seed) {
  if (scene.call.operation != "mindspeed.combine" &&
      (scene.call.operation != "flashinfer-mnnvl.combine" ||
       param<Index>(scene.call.params, "top_k") <= 4))
    return;
  with_sum("output", [&](Sum& sum, Index token) {
    std::vector<Sum::Term> shuffled;
    for (const Index i :
         Random(seed, Purpose::cases, scene.number, token).permutation(std::ssize(sum.terms)))
      shuffled.push_back(sum.terms[i]);
    sum.terms = shuffled;
  })(scene);
}

}  // namespace

const std::vector<Fault>& faults() {
  static const std::vector<Fault> all = [] {
    std::vector<Fault> both = moving_faults();
    std::ranges::copy(summing_faults(), std::back_inserter(both));
    std::ranges::copy(extreme_faults(), std::back_inserter(both));
    return both;
  }();
  return all;
}

Finding run_suite(const Fault& fault, std::uint64_t seed) {
  const Variant variant = find_named(variants(), fault.variant, "variant");
  Simulated executor(fault);
  for (const Index node_size : {4, 2}) {
    for (const TestCase& test_case : cases_of(variant, {4, node_size, seed, fault.needs_long_run,
                                                        !fault.needs_long_run && node_size == 4})) {
      const CaseResult result = run_case(executor, test_case).result;
      if (result.status == "failed") return {test_case.name, result.failure};
    }
  }
  return {};
}

bool closeness_notices(const Fault& fault, std::uint64_t seed) {
  const Variant variant = find_named(variants(), fault.variant, "variant");
  TestCase test_case = find_named(cases_of(variant, {4, 4, seed, false, false}), "uniform", "case");
  test_case.hidden = 7168;
  if (variant.fit != nullptr) variant.fit(test_case, {});
  test_case.rounds = {{0, Values::realistic}};
  Simulated executor(fault);
  bool notices = false;
  executor.judged = [&](const Capture& right, const Capture& got) {
    for (std::size_t rank = 0; rank < right.ranks.size(); ++rank) {
      for (const auto& [name, tensor] : right.ranks[rank].outputs) {
        const auto is_close = [](double a, double b) {
          return std::fabs(a - b) <= 2e-2 + 2e-2 * std::fabs(a);
        };
        notices = notices || !std::ranges::equal(
                                 load<double>(tensor.view()),
                                 load<double>(got.ranks[rank].outputs.at(name).view()), is_close);
      }
    }
  };
  run_case(executor, test_case);
  return notices;
}

void run_shuffled(const Variant& variant, std::uint64_t seed, Shuffled& totals) {
  Simulated executor({"", "", "", "", [=](const Scene& scene) {
                        shuffles(scene, seed);
                        reorders_sums(scene, seed);
                      }});
  const Index ranks = std::array<Index, 4>{4, 2, 3, 1}[seed / variants().size() % 4];
  executor.judged = [&](const Capture& right, const Capture& got) {
    totals.changed_calls += right.ranks[0].outputs == got.ranks[0].outputs ? 0 : 1;
  };
  Random random(seed, Purpose::cases);
  for (const TestCase& test_case :
       cases_of(variant, {ranks, variant.sums_by_node && ranks == 4 ? 2 : ranks, seed})) {
    const bool is_slow = test_case.hidden >= 2048 || test_case.rounds.size() > 5 ||
                         test_case.max_tokens > 200 || test_case.experts() > 200 ||
                         variant.contract() == "mega-moe";
    if (is_slow && random.below(12) > 0) continue;
    const CaseResult result = run_case(executor, test_case).result;
    if (result.status == "failed")
      totals.alarms.push_back(std::to_string(seed) + " " + variant.name + "/" + test_case.name +
                              ": " + result.failure.first_difference);
  }
}

}  // namespace tokenyard::test
