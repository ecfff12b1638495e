// Megatron-LM's pretrain_gpt.py, as of Megatron-core 0.21.
#include "app/formats/training.h"
#include "app/reports/launch.h"
#include "app/reports/launch_script.h"
#include "sim/step/layout.h"
#include "sim/training/chunks.h"

namespace tokenyard::app {
namespace launching {
namespace {

void megatron_can(bool is_possible, const std::string& what) {
  require(is_possible, "--emit: Megatron has no arguments for {}", what);
}

/// As "[0,1,1]", with a 1 for each layer of which that holds.
template <class Holds>
std::string layer_pattern(const sim::Model& model, Holds holds) {
  std::string text;
  for (const sim::LayerKind& layer : layers_of(model)) text += holds(layer) ? ",1" : ",0";
  return "[" + text.substr(1) + "]";
}

void add_megatron_attention(Script& script, const sim::Model& model) {
  using Kind = sim::Attention::Kind;
  const auto is_plain = [](const sim::Attention& own) {
    return own.kind <= Kind::mla && own.index_top_k == 0;
  };
  if (model.attention.empty() || model.residual_streams > 1 ||
      !std::ranges::all_of(model.attention, is_plain)) {
    script.line(
        R"(: "${1:?give the arguments for the attention of this model, which are not here}")");
    return;
  }
  const sim::Attention& first = model.attention.front();
  script.flag("--num-attention-heads", first.heads);
  if (first.kind == Kind::mla) {
    script.words("--multi-latent-attention --qk-layernorm");
    if (first.query_rank > 0) script.flag("--q-lora-rank", first.query_rank);
    script.flag("--kv-lora-rank", first.kv_rank);
    script.flag("--qk-head-dim", first.head_dim);
    script.flag("--qk-pos-emb-head-dim", first.rope_dim);
    script.flag("--v-head-dim", first.value_dim);
    return;
  }
  script.flag("--group-query-attention --num-query-groups", first.kv_heads);
  script.flag("--kv-channels", first.head_dim);
  if (first.output_gate) script.words("--attention-output-gate");
  for (std::size_t kind = 0; kind < model.attention.size(); ++kind) {
    if (model.attention[kind].kind != Kind::sliding) continue;
    // It counts the tokens before a query, and after it.
    script.flag("--window-size", fmt::format("{},0", model.attention[kind].window - 1));
    script.flag("--window-attn-skip-freq",
                layer_pattern(model, [&](const auto& layer) { return layer.attention == kind; }));
  }
}

void add_megatron_model(Script& script, const sim::Model& model) {
  script.flag("--num-layers", model.moe_layers + model.dense_layers);
  script.flag("--hidden-size", model.hidden_size);
  script.words("--normalization RMSNorm --position-embedding-type rope");
  script.words("--attention-dropout 0 --hidden-dropout 0");
  script.words(model.gated ? "--swiglu" : "--squared-relu");
  if (!model.expert_bias) script.words("--disable-bias-linear");
  if (!model.tied_embeddings) script.words("--untie-embeddings-and-output-weights");
  add_megatron_attention(script, model);
  if (model.dense_layers > 0) {
    script.flag("--ffn-hidden-size", model.dense_intermediate);
    script.flag("--moe-layer-freq",
                layer_pattern(model, [](const auto& layer) { return layer.mlp == sim::Mlp::moe; }));
  }
  script.flag("--num-experts", model.experts);
  script.flag("--moe-router-topk", model.top_k);
  if (model.top_k == 1) script.words("--moe-router-pre-softmax");
  script.flag("--moe-ffn-hidden-size", model.expert_intermediate);
  if (model.top_groups < model.groups) {
    script.flag("--moe-router-num-groups", model.groups);
    script.flag("--moe-router-group-topk", model.top_groups);
  }
  if (model.shared_experts > 0)
    script.flag("--moe-shared-expert-intermediate-size",
                model.shared_experts * model.shared_intermediate);
  if (model.moe_latent_size != model.hidden_size)
    script.flag("--moe-latent-size", model.moe_latent_size);
  if (model.vocabulary > 0)
    script.flag("--vocab-size", model.vocabulary);
  else
    script.words(R"(--vocab-size "${VOCAB_SIZE:?set it, as the model gives no vocabulary}")");
}

void add_megatron_degrees(Script& script, const sim::Scenario& scenario) {
  using Sharding = sim::Parallelism::Sharding;
  const sim::Parallelism& parallel = scenario.parallel;
  script.flag("--tensor-model-parallel-size", parallel.tensor);
  if (parallel.tensor > 1) script.words("--sequence-parallel");
  script.flag("--context-parallel-size", parallel.context);
  script.flag("--expert-model-parallel-size", scenario.expert_group_size());
  script.flag("--expert-tensor-parallel-size", scenario.expert_tensor_size());
  script.flag("--pipeline-model-parallel-size", parallel.pipeline);
  // The layout gives the virtual stages.
  if (parallel.pipeline > 1)
    script.flag("--pipeline-model-parallel-layout", layout_text(layout_of(scenario)));
  if (parallel.sharding != Sharding::none) script.words("--use-distributed-optimizer");
  if (parallel.sharding == Sharding::fsdp) {
    script.words("--use-megatron-fsdp --data-parallel-sharding-strategy optim_grads_params");
    script.words("--ckpt-format fsdp_dtensor");
  }
  if (scenario.training().overlap_gradients) {
    script.words("--overlap-grad-reduce");
    if (parallel.sharding != Sharding::none) script.words("--overlap-param-gather");
  }
  const bool overlaps = parallel.sharding == Sharding::fsdp || scenario.overlaps_exchange();
  if (overlaps || parallel.tensor * parallel.context > 1)
    script.line(fmt::format("export CUDA_DEVICE_MAX_CONNECTIONS={}", overlaps ? 32 : 1));
}

void add_megatron_exchange(Script& script, const sim::Scenario& scenario) {
  const sim::Training& training = scenario.training();
  const std::string dispatcher = spelled({{"alltoall", "alltoall"},
                                          {sim::gather_protocol, "allgather"},
                                          {"deepep-normal", "deepep"},
                                          {"deepep-v2", "deepepv2"},
                                          {"hybridep", "hybridep"},
                                          {"nccl-ep-high-throughput", "ncclep"}},
                                         scenario.exchange.protocol, "Megatron", "protocol");
  const bool is_flex = !dispatcher.starts_with("all");
  script.flag("--moe-token-dispatcher-type", is_flex ? "flex" : dispatcher);
  if (is_flex) {
    script.flag("--moe-flex-dispatcher-backend", dispatcher);
    if (scenario.exchange.sms) script.flag("--moe-flex-dispatcher-num-sms", *scenario.exchange.sms);
  }
  script.words("--moe-grouped-gemm --moe-permute-fusion --moe-router-dtype fp32");
  if (training.overlap_exchange)
    script.words("--overlap-moe-expert-parallel-comm --delay-wgrad-compute");
  if (training.capacity_factor) {
    megatron_can(!dispatcher.starts_with("deepep"), "step.capacity_factor with DeepEP");
    script.flag("--moe-pad-expert-input-to-capacity --moe-expert-capacity-factor",
                *training.capacity_factor);
  }
  using reference::RoutingKind;
  const RoutingKind routing = scenario.workload.routing.kind;
  if (routing == RoutingKind::uniform || routing == RoutingKind::group_limited ||
      routing == RoutingKind::balanced)
    script.words("--moe-router-force-load-balancing");
  if (scenario.exchange.dispatch_format != sim::bf16_format ||
      scenario.exchange.combine_format != sim::bf16_format ||
      !scenario.exchange.expert_kernel.empty() || scenario.workload.gate.start)
    script.warn("the exchange's types, the expert kernel and the gate are left to Megatron");
}

void add_megatron_precision(Script& script, const sim::Scenario& scenario) {
  const sim::Model& model = scenario.model;
  megatron_can(model.format == model.expert_format && model.attention_format == model.format &&
                   model.attention_output_format == model.format,
               "a model of mixed types; give step.precision");
  script.words("--bf16" + spelled({{"bf16", ""},
                                   {"fp8", " --fp8-format e4m3 --fp8-recipe blockwise"},
                                   {"fp8-tensor", " --fp8-format e4m3 --fp8-recipe tensorwise"},
                                   {"mxfp8", " --fp8-format e4m3 --fp8-recipe mxfp8"},
                                   {"nvfp4", " --fp4-format e2m1 --fp4-recipe nvfp4"}},
                                  model.format.name, "Megatron", "precision"));
  const bool is_sharded = scenario.parallel.sharding != sim::Parallelism::Sharding::none;
  if (model.format.arithmetic == "fp8" && is_sharded) {
    script.words("--fp8-param-gather");
    if (model.format.name == "mxfp8") script.words("--reuse-grad-buf-for-mxfp8-param-ag");
  }
  if (scenario.training().has_bf16_gradients) script.words("--grad-reduce-in-bf16");
  if (scenario.training().has_bf16_moments) {
    megatron_can(is_sharded, "step.optimizer_dtype: bf16 without sharding");
    script.words("--use-precision-aware-optimizer --exp-avg-dtype bf16 --exp-avg-sq-dtype bf16");
  }
}

void add_megatron_recompute(Script& script, const sim::Training& training) {
  if (training.recompute.contains(sim::Module::full)) {
    script.words(
        "--recompute-granularity full --recompute-method uniform --recompute-num-layers 1");
    return;
  }
  std::string modules;
  for (const sim::Module module : training.recompute) {
    if (module != sim::Module::none)
      modules += fmt::format(" {}", sim::module_names.at(static_cast<std::size_t>(module)));
  }
  if (!modules.empty())
    script.words("--recompute-granularity selective --recompute-modules" + modules);
}

void add_megatron_graphs(Script& script, const sim::Scenario& scenario) {
  if (fuses_experts(scenario)) {
    script.line("export NVTE_CUTEDSL_FUSED_GROUPED_MLP=1");
    script.words("--use-transformer-engine-op-fuser --moe-mlp-glu-interleave-size 32");
  }
  const sim::Graphs graphs = graphs_in_training(scenario);
  if (graphs == sim::Graphs::partial) {
    script.words(
        fmt::format("--cuda-graph-impl transformer_engine --cuda-graph-modules attn{} moe_router "
                    "moe_preprocess",
                    scenario.model.dense_layers > 0 ? " mlp" : ""));
  }
  if (graphs != sim::Graphs::full) return;
  script.words("--cuda-graph-impl full_iteration --no-check-for-nan-in-loss-and-grad");
  if (scenario.training().capacity_factor) return;
  const std::string& protocol = scenario.exchange.protocol;
  megatron_can(
      protocol == "hybridep" || protocol == "nccl-ep-high-throughput",
      fmt::format("a graph of the whole iteration with {} and no capacity_factor", protocol));
  script.comment("A graph has fixed buffers, for RANK_CAPACITY times a rank's mean load.");
  script.words(R"(--moe-paged-stash --moe-expert-rank-capacity-factor "${RANK_CAPACITY:-1.5}")");
}

std::string megatron_script(const sim::Simulation& simulation, const sim::Step& step) {
  const sim::Scenario& scenario = simulation.scenario;
  const sim::Training& training = step.training;
  require(training.framework.is_megatron(),
          "--emit writes Megatron's arguments, and step.framework is {}", training.framework.name);
  megatron_can(
      training.schedule != sim::Training::Schedule::dualpipe,
      "step.schedule: dualpipe; the nearest is 1f1b with virtual_stages and overlap_exchange");
  megatron_can(step.micro_batches == 1, "step.micro_batches: 2; the nearest is overlap_exchange");
  megatron_can(!scenario.placement.is_by_load, "placing experts by load");
  megatron_can(training.activation_format == sim::bf16_format, "step.activation_dtype: fp8");
  const Index tokens = scenario.tp_group_tokens() * scenario.parallel.context;
  megatron_can(tokens % step.context == 0,
               "a micro-batch that is not whole sequences; give step.micro_batch_size");

  const sim::Cluster& cluster = scenario.cluster;
  Script script(scenario.model,
                fmt::format("50 updates on mock data, on {}.", counted(cluster.ranks(), "GPU")),
                "exec torchrun");
  script.need("MEGATRON", "the folder of Megatron-LM");
  if (cluster.nodes > 1) {
    script.comment(fmt::format("Run it on each of {} nodes.", cluster.nodes));
    script.need("MASTER_ADDR", "the address of the first node");
    script.need("NODE_RANK",
                fmt::format("the number of this node, from 0 to {}", cluster.nodes - 1));
    script.words(
        R"(--node-rank "$NODE_RANK" --master-addr "$MASTER_ADDR" --master-port "${MASTER_PORT:-29500}")");
  }
  script.words(
      fmt::format("--nnodes {} --nproc-per-node {}", cluster.nodes, cluster.ranks_per_node));
  script.words(R"("$MEGATRON/pretrain_gpt.py")");
  add_megatron_model(script, scenario.model);
  if (training.mtp_layers > 0) script.flag("--mtp-num-layers", training.mtp_layers);
  script.words(fmt::format("--seq-length {0} --max-position-embeddings {0}", step.context));
  script.flag("--micro-batch-size", tokens / step.context);
  script.flag("--global-batch-size", std::llround(global_batch_of(scenario)));
  add_megatron_degrees(script, scenario);
  add_megatron_exchange(script, scenario);
  add_megatron_precision(script, scenario);
  add_megatron_recompute(script, training);
  add_megatron_graphs(script, scenario);
  script.words(
      "--mock-data --tokenizer-type NullTokenizer --no-create-attention-mask-in-dataloader");
  script.words("--train-iters 50 --lr 1e-5 --eval-iters 0 --eval-interval 1000");
  script.words("--log-interval 1 --log-throughput");
  for (const std::string& violation : simulation.feasibility.violations) script.warn(violation);
  return script.text();
}

}  // namespace
}  // namespace launching

LaunchFiles launch_files(const sim::Simulation& simulation) {
  const std::optional<sim::Step>& step = simulation.scenario.step;
  if (!step || !simulation.scenario.is_training())
    throw InputError("--emit needs a scenario with `serving`, or a step of training");
  return {{"megatron.sh", launching::megatron_script(simulation, *step)}};
}

}  // namespace tokenyard::app
