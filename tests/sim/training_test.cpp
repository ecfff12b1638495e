// Training: on the plain cluster by closed forms, and on real ones by what must hold.
#include "app/formats/training.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/ops/exchange/protocol.h"
#include "sim/training/chunks.h"
#include "tests/sim/plain_cluster.h"

namespace tokenyard::test::training_test {
namespace {

/// Four MoE layers, whose attention takes 1 ms forward, and two micro-batches.
Simulation trained(Words settings = {}) {
  settings.insert(settings.begin(),
                  {"model.moe_layers=4", ".kernels.training.contention=1e-6",
                   "step={kind: training, context: 1000, attention: 1 ms, accumulation: 2}"});
  return simulate(plain_scenario(settings));
}

double ms(const Simulation& result, std::string_view part) {
  return find_named(result.step.value_or(StepResult{}).parts, part, "part").sum.time.value * 1e3;
}

double exposed_ms(const Simulation& result, std::string_view kind) {
  const auto exposed = result.training.value_or(TrainingResult{}).exposed;
  return std::map(exposed.begin(), exposed.end()).at(kind).value * 1e3;
}

Memory memory_in(const Simulation& result) { return result.feasibility.memory.value_or(Memory{}); }

double bytes(const Simulation& result, std::string_view part) {
  return find_named(memory_in(result).parts, part, "part").size.value;
}

Simulation qwen(Words settings = {}) {
  settings.insert(settings.begin(), "workload.routing=forced");
  return simulate_source("qwen3-training", settings);
}

double rate_of(const Simulation& result) {
  return result.step.value_or(StepResult{}).tokens_per_second_per_gpu(result.time());
}

TEST_CASE("the backward pass exchanges again, and has two products for each forward one") {
  const Simulation result = trained({"model.dense_layers=1", "model.dense_intermediate=10000"});
  CHECK(ms(result, "attention") == near(2 * 5 * 3));
  CHECK(ms(result, "dispatch") == near(2 * 2 * 4 * 4));
  // Three matrices of 500 x 10000 take 0.3 ms. The activation moves 60 MB, and 90 MB backward, and
  // 15 million FP32 gradients are read to add to them.
  CHECK(ms(result, "dense_layers") == near(2 * (3 * 0.3 + 0.06 + 0.09 + 0.06)));
  CHECK(result.step.value_or(StepResult{}).tokens_per_gpu == 2000);
  CHECK(bytes(result, "kv_cache") == 0);
}

TEST_CASE("the ranks that hold the same weights sum their gradients, and split what is sharded") {
  const Words wide = {"model.expert_intermediate=100000", "parallel.expert=4"};
  const auto with = [&](const Words& more) {
    Words settings = wide;
    settings.insert(settings.end(), more.begin(), more.end());
    return trained(settings);
  };
  // Two ranks hold each of a rank's 1.2e9 weights. Each sends half, in 4 bytes and then in 2, at 1
  // GB/s.
  const Simulation usual = with({});
  CHECK(ms(usual, "data_parallel") == near(1.2e9 / 2 * 6 / 1e6, 0.01));
  CHECK(bytes(usual, "expert_weights") == 1.2e9 * 2);
  CHECK(bytes(usual, "gradients") == near(1.2e9 * 4, 0.001));
  CHECK(bytes(usual, "optimizer") == near(1.2e9 / 2 * 12, 0.001));
  CHECK(bytes(with({"parallel.sharding=none"}), "optimizer") == near(1.2e9 * 12, 0.001));
  const Simulation narrow = with({"step.gradient_dtype=bf16", "step.optimizer_dtype=bf16"});
  CHECK(bytes(narrow, "gradients") + bytes(narrow, "optimizer") ==
        near(1.2e9 * (2 + 8 / 2.0), 0.001));

  // FSDP gathers twice and reduces once in each micro-batch, and has two of four layers whole.
  const Simulation sharded = with({"parallel.sharding=fsdp"});
  CHECK(ms(sharded, "data_parallel") == near(2 * 1.2e9 / 2 * 8 / 1e6, 0.01));
  CHECK(bytes(sharded, "expert_weights") == near((1.2e9 / 2 + 1.2e9 / 2) * 2));
  CHECK(bytes(sharded, "gradients") == near((1.2e9 / 2 + 1.2e9 / 4) * 4, 0.001));
}

TEST_CASE("gradients are reduced under the backward pass, but for their last bucket") {
  Words settings = {"model.expert_intermediate=1000", "parallel.expert=4", "step.attention=1 s"};
  const Simulation hidden = trained(settings);
  settings.emplace_back("step.overlap_gradients=false");
  const Simulation apart = trained(settings);
  CHECK(exposed_ms(apart, "data") == near(ms(apart, "data_parallel"), 1e-4));
  // The embedding and the loss are buckets too.
  CHECK(exposed_ms(hidden, "data") == near(ms(hidden, "data_parallel") / 6, 1e-3));
}

TEST_CASE("one micro-batch's exchange runs under another's computing") {
  const Words many = {"step.accumulation=100", "model.expert_intermediate=100000",
                      "step.attention=20 ms"};
  Words overlapped = many;
  overlapped.emplace_back("step.overlap_exchange=true");
  const Simulation serial = trained(many);
  const double all = ms(serial, "dispatch") + ms(serial, "combine");
  CHECK(exposed_ms(serial, "expert") == near(all));
  // The exchange still takes its SMs, and one in four of a chunk's has nothing to run under.
  const double left = exposed_ms(trained(overlapped), "expert");
  CHECK(left < 0.4 * all);
  CHECK(left > 0.16 * all);
}

TEST_CASE("ranks are in Megatron's order, so stages are the furthest apart") {
  // Each stage is a node. Its exchange sends 2 MB to each of 3 peers at 10 GB/s, and each rank
  // sends 1 MB to the other node for each micro-batch, at 1 GB/s.
  const Simulation two = trained({"parallel.pipeline=2"});
  CHECK(ms(two, "dispatch") == near(2 * 2 * 2 * 0.6));
  CHECK(ms(two, "pipeline_parallel") == near(2 * 1));
  CHECK(two.step.value_or(StepResult{}).tokens_per_gpu == 1000);
  CHECK(ms(trained({"parallel.pipeline=2", "cluster.nodes=1"}), "pipeline_parallel") ==
        near(2 * 0.1));
}

TEST_CASE("a context group passes its keys and values round, beside attention") {
  const auto split = [](const std::string& degrees, const std::string& link) {
    return simulate(plain_scenario(
        {"model.moe_layers=1", "model.attention={gqa: {heads: 8, kv_heads: 4, head_dim: 125}}",
         "step={kind: training, context: 64000, micro_batch_size: 1}", "parallel=" + degrees,
         ".kernels.training.contention=1e-6", ".nvlink.bandwidth=" + link}));
  };
  // A rank gets the other's 32000 rows of 2000 bytes: once forward, and twice backward.
  const Simulation ring = split("{context: 2}", "10 GB/s");
  CHECK(ring.scenario.workload.tokens_per_rank == 32000);
  CHECK(ms(ring, "context_parallel") == near(3 * 6.4, 0.01));
  CHECK(ms(ring, "attention") == near(ms(split("{}", "10 GB/s"), "attention") / 2, 0.02));
  CHECK(exposed_ms(ring, "context") < 0.001);
  const Simulation slow = split("{context: 2}", "0.1 GB/s");
  CHECK(exposed_ms(slow, "context") ==
        near(ms(slow, "context_parallel") - ms(slow, "attention"), 0.001));
  // Past a tensor group of a whole node the ring is on the network, with a quarter of the heads.
  CHECK(ms(split("{tensor: 4, context: 2}", "10 GB/s"), "context_parallel") == near(3 * 16, 0.01));
}

TEST_CASE("split experts get their rows by an all-to-all, and then gather them") {
  // Two parts of two slices in a node. A GPU sends 4 MB to its like, and then its 8 MB to the
  // other slice, at 10 GB/s.
  const Simulation result = trained({"parallel={expert: 2, expert_tensor: 2}"});
  CHECK(test::ms(result.layer.dispatch) == near(0.4 + 0.8));
  CHECK(bytes(result, "expert_weights") == 4 * 4 * 3 * 500 * 50 * 2);
}

TEST_CASE("a stage keeps the activations of its micro-batches in flight, but what is recomputed") {
  const auto kept_by_a_layer = [](const Words& more) {
    Words settings = {"parallel={pipeline: 4, expert: 2}", "step.accumulation=8"};
    settings.insert(settings.end(), more.begin(), more.end());
    const std::vector<Bytes> stages = memory_in(trained(settings)).by_stage;
    CHECK((stages.at(0) - stages.at(1)).value == near((stages.at(2) - stages.at(3)).value));
    return (stages.at(0) - stages.at(1)).value / 1000;
  };
  // For each token, in BF16: the inputs of two norms and of the router, and 4 x 8 scores. For each
  // of its 8 slots: the row, and the activation's 200 inputs and 100 outputs.
  constexpr double dense = 2 * (3 * 500 + 32);
  CHECK(kept_by_a_layer({}) == near(dense + 8 * 2 * (500 + 200 + 100)));
  CHECK(kept_by_a_layer({"step.recompute=moe_act"}) == near(dense + 8 * 2 * (500 + 200)));
  CHECK(kept_by_a_layer({"step.recompute=[layernorm, moe_act]"}) ==
        near(dense - 1000 + 8 * 2 * 700));
  CHECK(kept_by_a_layer({"step.recompute=moe"}) == near(2 * 3 * 500));
  CHECK(kept_by_a_layer({"step.recompute=full"}) == near(2 * 500));
  // A GEMM keeps its input narrow, with a byte of scale for each 32 values.
  CHECK(kept_by_a_layer({"step.precision=mxfp8",
                         ".gpu.peak_flops={bf16: 1 PFLOPS, fp8: 2 PFLOPS, fp4: 4 PFLOPS}"}) ==
        near(dense + 8 * (516 + 400 + 104)));
  CHECK(kept_by_a_layer({"step.activation_dtype=fp8"}) == near(dense + 8 * (1000 + 208 + 200)));
}

TEST_CASE("recomputing a module takes its forward pass again") {
  CHECK(ms(trained({"step.recompute=layernorm"}), "recompute") == near(2 * 4 * 2 * 0.004));
  const double moe = ms(trained({"step.recompute=moe"}), "recompute");
  CHECK(moe > 2 * 4 * (4 + 4));
  CHECK(ms(trained({"step.recompute=full"}), "recompute") - moe == near(2 * 4 * (1 + 2 * 0.004)));
}

TEST_CASE("skew loads the hottest rank of a stage, and a capacity evens it out") {
  const TempFolder folder;
  const std::string loads =
      folder.write("loads.json", R"({"logical_count": [[5,1,1,1,1,1,1,1], [1,1,1,1,1,1,1,5]]})");
  Words settings = {"model.moe_layers=2",        "model.top_k=1",
                    "workload.routing=" + loads, "workload.tokens_per_rank=20000",
                    "cluster.nodes=4",           "parallel.expert=8"};
  // Each layer has another hot rank, so the two are milder on one stage than each on its own.
  CHECK(trained(settings).feasibility.load == near((5 + 1) / 2.0 / 1.5, 0.02));
  settings.emplace_back("parallel.pipeline=2");
  const Simulation skewed = trained(settings);
  CHECK(skewed.feasibility.load == near(5 / 1.5, 0.02));
  settings.emplace_back("step.capacity_factor=1.25");
  const Simulation dropped = trained(settings);
  CHECK(ms(dropped, "permute") < ms(skewed, "permute"));
  CHECK(dropped.step.value_or(StepResult{}).worst_imbalance < 1.02);
  CHECK(dropped.layer.dispatch.link_bytes[ResourceKind::nic].value ==
        near(16 * 25000 * 1000 / 2.0, 0.01));
}

TEST_CASE("the experts take the rows that arrive, whoever drops some or has a larger batch") {
  const auto experts = [](const Words& more) {
    Words settings = {"model.top_k=2", "model.expert_intermediate=10000",
                      "workload.routing=uniform", "workload.tokens_per_rank=20000"};
    settings.insert(settings.end(), more.begin(), more.end());
    const Simulation result = trained(settings);
    return std::pair(ms(result, "experts"),
                     result.training.value_or(TrainingResult{}).flops_per_token);
  };
  const auto [time, flops] = experts({});
  CHECK(experts({"workload.tokens_per_rank=[20000, 0]"}).first == near(time / 2, 0.03));
  for (const std::string half :
       {"workload.gate={kind: capacity, factor: 0.5}", "step.capacity_factor=0.5"}) {
    CHECK(experts({half}).first == near(time / 2, 0.03));
    CHECK(experts({half}).second == near(flops / 2, 0.01));
  }
}

TEST_CASE("DualPipe's two copies of a chunk sum their gradients") {
  // Each of two ranks has all 8 x 4 experts' 4.8e6 weights, and sends half: in 4 bytes, then in 2.
  const Simulation result =
      trained({"cluster={nodes: 2, gpus_per_node: 1, topology: h100}", "parallel.pipeline=2",
               "step.schedule=dualpipe", "step.accumulation=4", ".nic.bandwidth=1 GB/s"});
  CHECK(ms(result, "data_parallel") == near(4.8e6 / 2 * 6 / 1e6, 0.01));
  CHECK(bytes(result, "optimizer") == near(4.8e6 / 2 * 12, 0.01));
}

TEST_CASE("what Megatron refuses does not start, and what has no effect gets a warning") {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"step.overlap_exchange=true", "step.recompute=moe"}, "without moe"},
      {{"step.overlap_exchange=true", "step.recompute=full", "step.cuda_graphs=partial"},
       "selective"},
      {{"step.recompute=[full, mla_up_proj]"}, "no mla_up_proj to recompute"},
      {{"parallel.sharding=fsdp"}, "only the optimizer is sharded"},
      {{"step.engine=vllm"}, "no effect on training"}};
  for (const auto& entry : cases)
    CHECK(text(qwen(entry.first).warnings.at(0)) == has(entry.second));
  CHECK(ms(qwen({"step.attention=1 ms", "parallel.context=2"}), "context_parallel") ==
        near(ms(qwen({"parallel.context=2"}), "context_parallel")));
  const auto sparse = [](const std::string& modules) {
    return bytes(qwen({"model=deepseek-v3.2", "step.recompute=" + modules}), "activations");
  };
  CHECK(sparse("mla_up_proj") < 0.9 * sparse("none"));
}

TEST_CASE("FLOPs are counted as Megatron counts them") {
  const auto per_token = [](const std::string& name, const Words& settings) {
    Warnings warnings;
    return flops_per_token(read_scenario(name, settings, warnings));
  };
  const double layer = 4096.0 * (8192 + 2 * 512 + 8192) + 8 * 3 * 4096.0 * 1536 + 8192 * 4096.0;
  CHECK(per_token("qwen3-training", {}) == near(6 * (94 * layer + 4096.0 * 151936)));
  // An MTP layer is one more with experts, a projection and the head again.
  const double mla = 7168.0 * (1536 + 576) + 1536 * 128 * 192 + 512 * 128 * 256 +
                     128 * 128 * 7168.0 + 128 * (192 + 128) * 4096 / 2.0;
  CHECK(per_token("deepseek-v3-training", {}) -
            per_token("deepseek-v3-training", {"step.mtp_layers=0"}) ==
        near(6 * (mla + 9 * 3 * 7168.0 * 2048 + 2 * 7168.0 * 7168 + 7168.0 * 129280)));
  const Simulation result = qwen();
  const TrainingResult training = result.training.value_or(TrainingResult{});
  CHECK(training.mfu(result.step.value_or(StepResult{})) ==
        near(rate_of(result) * training.flops_per_token / 989e12));
  CHECK(training.days.value_or(0) == near(1e12 / (256 * rate_of(result)) / 86400));
  CHECK(training.total_cost.value_or(0) == near(training.days.value_or(0) * 24 * 256 * 2));
}

TEST_CASE("layers are dealt out evenly, and the loss makes up for those that are missing") {
  const auto layout = [](const std::string& name, const Words& settings) {
    Warnings warnings;
    return layout_text(layout_of(read_scenario(name, settings, warnings)));
  };
  CHECK(layout("qwen3-training", {}) == "Ett|(ttt|)*30ttL");
  CHECK(layout("qwen3-training", {"parallel.virtual_stages=12"}) == "E|(t|)*94L");
  CHECK(layout("qwen3-training", {"model.moe_layers=64"}) == "Ett|(tt|)*30ttL");
  CHECK(layout("deepseek-v3-training", {}) == "Etttt|(tttt|)*14tmL");
  CHECK(layout("qwen3-training", {"parallel={pipeline: 4, layout: 'E, t*4 |(t*15|)*6, mL'}"}) ==
        "Etttt|(t*15|)*6mL");
}

TEST_CASE("an uneven layout leaves the other stages waiting for the slowest") {
  const Simulation even =
      trained({"parallel={pipeline: 2, layout: Ett|ttL}", "step.accumulation=50"});
  const Simulation uneven =
      trained({"parallel={pipeline: 2, layout: Et|tttL}", "step.accumulation=50"});
  CHECK(uneven.training.value_or(TrainingResult{}).bubble == near(1 / 3.0, 0.05));
  CHECK(uneven.time() > even.time() * 1.2);
}

TEST_CASE("without CUDA graphs the host sets the time of a small micro-batch on Blackwell") {
  const auto host_share = [](const std::string& graphs, const std::string& protocol,
                             int sequences) {
    const Simulation result =
        qwen({"model=qwen3-30b-a3b", "cluster={topology: gb200, gpus: 8}", "parallel={}",
              "step.precision=mxfp8", "step.cuda_graphs=" + graphs, "exchange.protocol=" + protocol,
              fmt::format("step.micro_batch_size={}", sequences)});
    return exposed_ms(result, "host") / 1e3 / result.time().value;
  };
  const double eager = host_share("false", "hybridep", 1);
  const double partial = host_share("partial", "hybridep", 1);
  CHECK(eager > 0.5);
  CHECK(partial < eager - 0.1);
  CHECK(host_share("true", "hybridep", 1) < 0.01);
  CHECK(host_share("false", "hybridep", 8) < 0.15);
  // No graph can hold DeepEP's wait for its counts.
  CHECK(host_share("true", "deepep", 1) == host_share("partial", "deepep", 1));
}

TEST_CASE("each dispatcher for training starts, and those that forward in a node send less") {
  const double direct = rate_of(qwen({"exchange.protocol=alltoall"}));
  for (const std::string name : {"deepep", "deepepv2", "hybridep", "ncclep", "mindspeed"}) {
    const Simulation result = qwen({"exchange.protocol=" + name});
    INFO(name);
    CHECK(result.warnings.empty());
    CHECK((name == "mindspeed" ? near(direct, 0.1) == rate_of(result)
                               : rate_of(result) > 1.2 * direct));
  }
  const auto on_ascend = [](const std::string& name) {
    return rate_of(qwen({"cluster.topology=ascend-910c", "exchange.protocol=" + name}));
  };
  CHECK(on_ascend("mindspeed-mc2") > on_ascend("mindspeed"));
}

TEST_CASE("HybridEP has room for the rows of all ranks, and fewer SMs across domains") {
  const auto call_on = [](const Words& settings) {
    Words all = {"exchange.protocol=hybridep"};
    all.insert(all.end(), settings.begin(), settings.end());
    Warnings warnings;
    return ExchangeCall(read_scenario("qwen3-training", all, warnings));
  };
  const ExchangeCall rack = call_on({"cluster.topology=gb200"});
  CHECK(requirements_of(rack).bytes() == 2048 * 32 * (2 * 4096 + 4 * 128));
  CHECK(sms_of(protocol_of(rack.config), rack) == 24);
  CHECK(sms_of(protocol_of(rack.config), call_on({})) == 8);
  CHECK(text(requirements_of(call_on({"model.hidden=2880", "exchange.dispatch_dtype=fp8"}))
                 .broken()
                 .at(0)) == has("a multiple of 512"));
}

TEST_CASE("a large job takes as much of each rack as keeps its groups whole") {
  const Simulation result = qwen({"cluster={topology: gb200, gpus: 1024}", "parallel.expert=64",
                                  "exchange.protocol=hybridep"});
  CHECK(result.scenario.cluster.nvlink_domain_size() == 64);
  CHECK(result.layer.dispatch.link_bytes[ResourceKind::nic].value == 0);
}

TEST_CASE("degrees that do not divide are refused with the nearest that do") {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"parallel.pipeline=7"}, "the nearest that do are 4 and 8"},
      {{"parallel.pipeline=12"}, "the nearest that does is 8"},
      {{"parallel.tensor=3"}, "the nearest that do are 2 and 4"},
      {{"parallel.context=3"}, "the nearest that do are 2 and 4"},
      {{"parallel.expert=48"}, "the nearest that does is 32"},
      {{"parallel.expert_tensor=3"}, "the nearest that does is 1"},
      {{"cluster.gpus=192", "parallel.expert=16"}, "the nearest that does is 8"},
      {{"parallel.virtual_stages=20"}, "parallel.virtual_stages that does is 12"},
      {{"step.global_batch=1000"}, "the nearest that do are 896 and 1024"},
      {{"step.global_batch=100", "parallel.virtual_stages=1"},
       "the nearest that do are 96 and 112"},
      {{"step.global_batch=128", "parallel.virtual_stages=1", "step.schedule=dualpipe"},
       "the nearest that does is 256"},
      {{"step={kind: training, accumulation: 12}"}, "the nearest that do are 8 and 16"},
      {{"step.context=4098", "parallel.context=2"}, "the nearest that do are 4096 and 4104"},
      {{"parallel.data=32"}, "the nearest that does is 16"},
      {{"cluster.gpus=24", "parallel={expert: 24}", "step.global_batch=24"},
       "128 experts; the nearest that does is 8"},
      {{"parallel.layout=Et*94L"}, "has 1 chunk, and pipeline times virtual_stages is 32"},
      {{"parallel.layout=E(ttt|)*31ttL"}, "has 95 layers, and the model has 94"},
      {{"parallel.layout=(ttt|)*31tEL"}, "in that order"},
      {{"parallel.layout=E(ttt|*31"}, "cannot be read from"},
      {{"parallel.layout=(t*999|)*999999"}, "4096 letters at most"},
      {{"step.global_batch=16777216"}, "the limit is"},
      {{"step=decode"}, "is for training"}};
  for (const auto& entry : cases) {
    Warnings warnings;
    CHECK(text(error_of([&] { read_scenario("qwen3-training", entry.first, warnings); })) ==
          has(entry.second));
  }
}

TEST_CASE("the advice keeps the model, the sequence and the batch, and what it gives starts") {
  const std::string in_tokens = "step={kind: training, context: 4096, accumulation: 16}";
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"parallel={expert: 32, tensor: 2}", "workload.tokens_per_rank=2048", in_tokens},
       "parallel.pipeline=8 step.accumulation=128"},
      {{"step.recompute=full", "step.micro_batch_size=32", "step.global_batch=4096"},
       "step.micro_batch_size="},
      {{"step.recompute=none", "workload.routing=natural"}, "parallel.expert="},
      {{"step.context=131072", "step.global_batch=256"}, "step.recompute="},
      {{"model=qwen3-30b-a3b", "cluster.gpus=16", "parallel={expert: 8, sharding: none}"},
       "parallel.sharding=optimizer"},
      {{"cluster.gpus=8", "parallel={}"}, "cluster.nodes="},
      {{"parallel={pipeline: 2, expert: 32, layout: 'Et*47|t*47L'}"}, "parallel.layout=none"},
      {{"workload.tokens_per_rank=128", in_tokens, "step.accumulation=256"},
       "workload.tokens_per_rank=2048"},
      {{"step.overlap_exchange=true", "parallel.virtual_stages=1"}, "parallel.virtual_stages=2"},
      {{"workload.tokens_per_rank=16384",
        "step={kind: training, context: 32768, global_batch: 256}"},
       "step.recompute="},
      {{"step.micro_batches=2"}, "step.micro_batch_size=2"},
      {{"model=gpt-oss-20b", "cluster.gpus=1", "parallel={}"}, "cluster.gpus=8"},
      {{"cluster.topology=mi355x"}, "exchange.protocol=alltoall"}};
  for (auto [settings, advice] : cases) {
    if (std::ranges::count(settings, in_tokens) == 0)
      settings.insert(settings.begin(), "step.draws=1");
    const Simulation result = qwen(settings);
    const Words nearest = nearest_of(result);
    CHECK(text(fmt::to_string(fmt::join(nearest, " "))) == has(advice));
    settings.insert(settings.end(), nearest.begin(), nearest.end());
    const Simulation advised = qwen(settings);
    CHECK(advised.feasibility.violations.empty());
    CHECK(advised.scenario.model == result.scenario.model);
    CHECK(advised.scenario.step.value_or(Step{}).context ==
          result.scenario.step.value_or(Step{}).context);
    CHECK(global_batch_of(advised.scenario) == global_batch_of(result.scenario));
  }
}

TEST_CASE("gpt-oss-120b on 64 GB200s trains at about the published 16,000 tokens a second") {
  // NVIDIA-NeMo/Megatron-Bridge, release 25.11. Its MXFP4 weights are trained in BF16.
  const Simulation result =
      qwen({"model=gpt-oss-120b", "cluster={topology: gb200, nodes: 16}", "parallel={expert: 64}",
            "workload={tokens_per_rank: 8192}", "exchange={protocol: nccl-ep-high-throughput}",
            "step={kind: training, context: 8192, accumulation: 20}"});
  CHECK(result.scenario.model.expert_format == bf16_format);
  CHECK(rate_of(result) == near(16000, 0.12));
}

}  // namespace
}  // namespace tokenyard::test::training_test
