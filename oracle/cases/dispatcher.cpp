#include <cmath>

#include "core/parallel.h"
#include "core/require.h"
#include "oracle/cases/registry.h"
#include "oracle/values.h"
#include "reference/contracts/dispatcher/arrivals.h"

namespace tokenyard::oracle::dispatcher_cases {
namespace {

using enum DType;

bool is_quantized(const Params& stated) {
  return stated_or<std::string>(stated, "wire", "none") != "none";
}

/// An uneven placement leaves the last rank without experts. A replica is on the next rank.
Params placed(const TestCase& test_case) {
  Random random(test_case.seed, Purpose::popularity);
  std::vector<Index> homes = random.permutation(test_case.experts());
  std::vector<Index> replicas;
  for (Index id = 0; id < test_case.experts(); ++id) {
    homes[id] = test_case.has("uneven-experts")
                    ? random.below(std::max<Index>(test_case.ranks - 1, 1))
                : test_case.has("shuffled-experts") ? homes[id] / test_case.local_experts
                : test_case.has("round-robin")      ? id % test_case.ranks
                                                    : id / test_case.local_experts;
    if (test_case.has("replicas") && id % 3 == 0 && test_case.ranks > 1)
      replicas.insert(replicas.end(), {id, (homes[id] + 1) % test_case.ranks});
  }
  return {{"num_experts", test_case.experts()},
          {"expert_rank", homes},
          {"replicas", replicas},
          {"strided", test_case.has("strided")}};
}

/// The senders' magnitudes differ, so that one's scale does not do for another's.
Tensors tokens(const CaseContext& context, DType dtype) {
  Tensors all = context.token_rows(dtype, 0);
  const bool is_realistic =
      context.kind() == Values::realistic || context.kind() == Values::cancelling;
  for (Index rank = 0; is_realistic && rank < std::ssize(all); ++rank) {
    std::vector<float> values = load(context
                                         .plain(f32, all[rank].shape(), 16 * rank + 1,
                                                std::ldexp(1.0F, static_cast<int>(rank % 3 * 4)))
                                         .view());
    store(values, all[rank].view());
  }
  return all;
}

/// Half of the tokens have powers of two, whose products are exact. A narrow sum then stands out.
Tensors weights(const CaseContext& context) {
  Tensors all = context.weights();
  for (Tensor& own : all) {
    for (Index token = 0; token < own.shape()[0]; token += 2) {
      for (float& weight : own.view().row(token).as<float>())
        weight = weight == 0 ? 0 : std::copysign(std::ldexp(1.0F, std::ilogb(weight)), weight);
    }
  }
  return all;
}

/// Like a real expert's, a result depends on the row and the expert alone. Padding gets NaNs.
Tensors results(const CaseContext& context, const Capture& sent, DType dtype, Index use) {
  const Values kind = context.kind() == Values::degenerate ? Values::realistic : context.kind();
  return context.on_ranks([&](Index rank) {
    const ConstView rows = required(sent.ranks[rank].outputs, "rows").view();
    const std::vector<Index> experts =
        load_integers(required(sent.ranks[rank].outputs, "experts").view());
    Tensor made(dtype, rows.shape);
    const View to = made.view();
    std::ranges::fill(to.bytes(), std::byte{0xFF});
    for_each_index(rows.rows(), [&](Index row) {
      if (experts[row] < 0) return;
      const auto key = static_cast<Index>(reference::dispatcher::fingerprint(rows.row(row)) >> 1);
      // The first columns would spell a row's number, which is not known here.
      const Tensor values = make_values(
          kind, dtype, {rows.row_size() + 8}, 0,
          {context.test_case.seed + use + 2 * context.round, Purpose::rows, key, experts[row]});
      std::ranges::copy(values.view().slice(8, rows.row_size()).bytes(), to.row(row).data);
    });
    return made;
  });
}

template <DType Type, bool Gradients = false>
Finish round_trip(const CaseContext& context) {
  require(!is_quantized(context.stated) ||
              (context.kind() != Values::degenerate && context.test_case.hidden >= 32),
          "quantized rows that are this short or this much alike cannot be told apart");
  Named<Tensors> inputs = {
      {"x", tokens(context, Type)}, {"ids", context.ids()}, {"weights", weights(context)}};
  const Recorded sent = context.call("dispatcher.dispatch", inputs);
  return [=]() mutable {
    inputs.insert({{"rows", outputs_of(*sent, "rows")},
                   {"experts", outputs_of(*sent, "experts")},
                   {"results", results(context, *sent, Type, 0)}});
    const Recorded summed = context.call("dispatcher.combine", inputs);
    if (!Gradients) return;
    inputs["grad_y"] = context.token_rows(output_of(summed, "y").dtype(), 2);
    inputs["grad_rows"] = results(context, *sent, Type, 1);
    context.call("dispatcher.backward", std::move(inputs));
  };
}

bool fit_all(TestCase& test_case, const Params& stated) {
  if (stated_or<std::string>(stated, "placement", "") == "round-robin")
    test_case.options.emplace_back("round-robin");
  if (is_quantized(stated) && !test_case.has_own_shape()) {
    test_case.hidden = round_up(test_case.hidden, 128);
    test_case.max_tokens = std::min<Index>(test_case.max_tokens, 4132);
  }
  return !test_case.has("recompute") && test_case.name != "wide-experts";
}

bool is_quick(const TestCase& test_case) {
  return test_case.rounds.size() <= 5 && test_case.max_tokens * test_case.hidden < 100'000;
}

/// The other types need not repeat what the routing alone decides.
bool fit_type(TestCase& test_case, const Params& stated) {
  const std::vector<std::string_view> names = {"uniform",     "masked-ids",  "empty-ranks",
                                               "edge-values", "hidden-1001", "many-experts",
                                               "many-tokens", "odd-weights"};
  return (std::ranges::count(names, test_case.name) > 0 || test_case.has_own_shape()) &&
         fit_all(test_case, stated);
}

bool fit_gradients(TestCase& test_case, const Params& stated) {
  const bool is_finite = std::ranges::none_of(
      test_case.rounds, [](const Round& own) { return own.values >= Values::edges; });
  return is_finite && (is_quick(test_case) || test_case.has_own_shape()) &&
         fit_all(test_case, stated);
}

}  // namespace

std::vector<Variant> variants() {
  const auto variant = [](const std::string& name, Variant::Start start, const char* dtype,
                          auto fit) {
    const bool gradients = name == "gradients";
    return Variant("dispatcher/" + name, start, "", placed,
                   {{"dtype", dtype}, {"gradients", gradients}},
                   {.has_row_for_each_slot = true,
                    .takes_repeated_ids = !gradients,
                    .takes_bursts = false,
                    .is_open = true,
                    .fit = fit});
  };
  return {variant("bf16", round_trip<bf16>, "bf16", fit_all),
          variant("f16", round_trip<f16>, "f16", fit_type),
          variant("f32", round_trip<f32>, "f32", fit_type),
          variant("gradients", round_trip<bf16, true>, "bf16", fit_gradients)};
}

}  // namespace tokenyard::oracle::dispatcher_cases
