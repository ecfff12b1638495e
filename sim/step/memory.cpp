#include "sim/step/memory.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "sim/ops/exchange/protocol.h"
#include "sim/ops/roofline.h"

namespace tokenyard::sim {
namespace {

Gemms one_expert(const Model& model) {
  return feed_forward(model.moe_latent_size, model.expert_intermediate, model.gated);
}

Bytes cache_size(const Scenario& scenario, const Step& step) {
  const double tokens = tp_group_tokens(scenario);
  // A prompt that is longer than the batch is taken in chunks, and ends up whole in the cache.
  const double sequences =
      step.kind == Step::Kind::decode ? tokens : std::max(tokens / real(step.context), 1.0);
  Bytes size;
  for (const Attention& kind : scenario.model.attention) {
    size += kv_cache_size(kind, scenario.parallel.tensor, real(step.context), step.kv_format) *
            (sequences * real(kind.layers));
  }
  return size;
}

/// The rows into and out of each product: of the largest layer, or in training of every layer.
Bytes activations(const Scenario& scenario, const Step& step, double load) {
  const Model& model = scenario.model;
  const double tokens = real(scenario.workload.tokens_per_rank);
  const double group_tokens = tp_group_tokens(scenario);
  const Index ranks = scenario.expert_group_size();
  // The low-latency kind gives each expert room for every token of every rank.
  const double room = real(scenario.max_local_experts() * ranks);
  const bool is_padded = protocol_of(scenario.exchange).pads_rows;
  const double rows = tokens * (is_padded ? room : std::min(real(model.top_k) * load, room));

  Bytes largest;
  Bytes all;
  const auto add = [&](Bytes size, Index layers) {
    if (layers > 0) largest = std::max(largest, size);
    all += size * real(layers);
  };
  const auto rows_of = [](const Gemms& matrices, double count) {
    return bf16_format.row(1) * (matrices.row_values * count);
  };
  const QuantFormat operand = operand_format(scenario.cluster.topology.gpu, model.expert_format);
  const Bytes per_row = scenario.exchange.dispatch_format.row(model.moe_latent_size) +
                        bf16_format.row(model.fc1_size()) + operand.row(model.expert_intermediate) +
                        bf16_format.row(model.moe_latent_size);
  add(per_row * rows + rows_of(shared_experts(model), tokens), model.moe_layers);
  add(rows_of(dense_layer(scenario), group_tokens), model.dense_layers);
  add(rows_of(lm_head(scenario), logit_rows(step, group_tokens)), 1);
  for (const Attention& kind : model.attention) {
    add(rows_of(projections(kind, model.hidden_size, scenario.parallel.tensor), group_tokens),
        kind.layers);
  }
  return step.kind == Step::Kind::training ? all : largest;
}

}  // namespace

Weights weights_of(const Scenario& scenario) {
  const Model& model = scenario.model;
  const double ranks = real(scenario.live_expert_ranks());
  const double in_all_layers = one_expert(model).weights * real(model.moe_layers);
  Weights weights;
  weights.replicas = in_all_layers * real(scenario.placement.redundant) / ranks;
  weights.experts = in_all_layers * real(scenario.max_local_experts()) - weights.replicas;
  weights.others = shared_experts(model).weights * real(model.moe_layers) +
                   dense_layer(scenario).weights * real(model.dense_layers);
  for (const Attention& kind : model.attention) {
    weights.others +=
        projections(kind, model.hidden_size, scenario.parallel.tensor).weights * real(kind.layers);
  }
  weights.unquantised = router_gemms(model).weights * real(model.moe_layers) +
                        lm_head(scenario).weights * (model.tied_embeddings ? 1 : 2);
  return weights;
}

double tp_group_tokens(const Scenario& scenario) {
  if (scenario.workload.batch_shares.empty())
    return real(scenario.workload.tokens_per_rank * scenario.parallel.tensor);
  const std::vector<Index> batches = scenario.batches(scenario.workload.tokens_per_rank);
  Index most = 0;
  for (auto first = batches.begin(); batches.end() - first >= scenario.parallel.tensor;
       first += scenario.parallel.tensor) {
    most = std::max(most, std::reduce(first, first + scenario.parallel.tensor));
  }
  return real(most);
}

Index longest_sequence(const Scenario& scenario) {
  return static_cast<Index>(tp_group_tokens(scenario)) /
         scenario.step.value_or(Step{}).micro_batches;
}

double logit_rows(const Step& step, double tokens) {
  return step.kind == Step::Kind::prefill ? tokens / real(step.context) : tokens;
}

Bytes Memory::total() const {
  Bytes sum;
  for (const Part& part : parts) sum += part.size;
  return sum;
}

double peak_rank_load(const Scenario& scenario, const TrafficCache& draws) {
  const TrafficSpec& spec = draws.spec();
  const Index layers = spec.moe_layers;
  std::vector<std::vector<Index>> loads(layers);
  for_each_index(layers, [&](Index layer) { loads[layer] = draws.of(layer, 0)->rank_loads(); });
  // Training keeps the rows of every layer, and the busiest rank is not the same in each.
  std::vector<double> held(spec.ranks);
  for (const std::vector<Index>& layer : loads) {
    std::ranges::transform(held, layer, held.begin(), [&](double so_far, Index rows) {
      return scenario.is_training() ? so_far + real(rows) / real(layers)
                                    : std::max(so_far, real(rows));
    });
  }
  return std::ranges::max(held) / real(spec.workload.tokens_per_rank * spec.top_k);
}

Memory memory_of(const Scenario& scenario, const Step& step, double load) {
  const Model& model = scenario.model;
  const Weights weights = weights_of(scenario);
  const reference::Requirements requirements = requirements_of(ExchangeCall(scenario));
  // Training keeps its weights in BF16, whatever it multiplies in.
  const bool trains = step.kind == Step::Kind::training;
  const QuantFormat expert_format = trains ? bf16_format : model.expert_format;
  const double experts = trains ? weights.experts + weights.replicas : 0;
  const double others = trains ? weights.others + weights.unquantised : 0;
  const double updated =
      (experts * real(scenario.expert_group_size()) + others * real(scenario.parallel.tensor)) /
      real(scenario.cluster.ranks());

  Memory memory{{{"expert_weights", size_of(weights.experts, expert_format)},
                 {"replicas", size_of(weights.replicas, expert_format)},
                 {"other_weights", size_of(weights.others, trains ? bf16_format : model.format) +
                                       size_of(weights.unquantised, bf16_format)},
                 {"kv_cache", trains ? Bytes{} : cache_size(scenario, step)},
                 {"gradients", gradient_size * (experts + others)},
                 {"optimizer", optimizer_size * updated},
                 {"library_buffers", {real(requirements.bytes())}},
                 {"activations", activations(scenario, step, load)},
                 {"reserve", step.reserve}},
                scenario.cluster.topology.gpu.memory};
  if (requirements.buffers.empty())
    memory.left_out.push_back("the buffers of " + scenario.exchange.protocol);
  if (model.attention.empty()) memory.left_out.emplace_back("attention's weights and cache");
  if (model.vocabulary == 0) memory.left_out.emplace_back("the embedding and the output head");
  return memory;
}

}  // namespace tokenyard::sim
