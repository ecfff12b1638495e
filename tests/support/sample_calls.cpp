#include <cmath>

#include "reference/contracts/mscclpp/mscclpp.h"
#include "tests/support/captures.h"

namespace tokenyard::test {
namespace {

using enum DType;
using Calls = std::vector<Capture>;

// One rank is empty, and one is full.
constexpr Index ranks = 4;
constexpr std::array<Index, ranks> tokens = {6, 0, 8, 5};
constexpr Index top_k = 5;

template <class Make>
Tensors on_ranks(const Make& make) {
  Tensors all;
  for (Index rank = 0; rank < ranks; ++rank) all.push_back(make(rank));
  return all;
}

Tensors token_rows(DType dtype, Index columns, Index seed) {
  return on_ranks([&](Index rank) { return noise(dtype, {tokens[rank], columns}, seed + rank); });
}

Tensors ids_of(Index experts, Index masked, DType dtype = i64) {
  return on_ranks(
      [&](Index rank) { return random_ids(tokens[rank], top_k, experts, rank, masked, dtype); });
}

Tensors noise_like(const Tensors& shapes, DType dtype, Index seed) {
  return on_ranks([&](Index rank) { return noise(dtype, shapes[rank].shape(), seed + rank); });
}

Params operator|(Params first, Params more) {
  more.merge(first);
  return more;
}

/// Returns the call with its outputs, for the next one to use.
Capture add(Calls& calls, const std::string& operation, Index on, const Params& params,
            const Named<Tensors>& inputs) {
  return answered(calls.emplace_back(call_of(operation, on, params, inputs)));
}

void add_nccl_ep(Calls& calls) {
  const Tensors ids = ids_of(16, 6);
  const Tensors x = token_rows(bf16, 128, 10);
  const Tensors weights = token_rows(f32, top_k, 20);
  const Params group = {{"num_experts", 16}, {"ranks_per_node", 2}, {"max_tokens", 8}};
  for (const Params& layout :
       {Params{{"layout", "flat"}}, Params{{"layout", "expert_major"}, {"alignment", 4}}}) {
    const Params params = group | layout | Params{{"max_recv", 48}};
    const Capture sent = add(calls, "nccl-ep.dispatch", ranks, params,
                             {{"topk_idx", ids}, {"tokens", x}, {"topk_weights", weights}});
    const Tensors rows = noise_like(outputs(sent, "recv_tokens"), bf16, 30);
    add(calls, "nccl-ep.combine", ranks, params, {{"topk_idx", ids}, {"expert_tokens", rows}});
    add(calls, "nccl-ep.combine_backward", ranks, params, {{"topk_idx", ids}, {"grad_tokens", x}});
    add(calls, "nccl-ep.dispatch_backward", ranks, params,
        {{"topk_idx", ids},
         {"grad_recv_tokens", on_ranks([](Index rank) { return noise(bf16, {48, 128}, rank); })},
         {"grad_recv_topk_weights", noise_like(outputs(sent, "recv_topk_weights"), f32, 40)}});
  }
  add(calls, "nccl-ep.ll_dispatch", ranks,
      group | Params{{"layout", "expert_major"}, {"fp8", true}},
      {{"topk_idx", ids}, {"tokens", x}});
  add(calls, "nccl-ep.ll_dispatch", ranks, group | Params{{"layout", "rank_major"}},
      {{"topk_idx", ids}, {"tokens", x}, {"topk_weights", weights}});
  add(calls, "nccl-ep.ll_combine", 1,
      {{"num_experts", 2}, {"max_tokens", 2}, {"layout", "expert_major"}},
      {{"topk_idx", {table(i64, 2, {1, 0, 0, -1})}},
       {"topk_weights", {noise(f32, {2, 2}, 1)}},
       {"recv_src", {table(i32, 2, {1, 0, 0, -1})}},
       {"expert_tokens", {noise(bf16, {2, 2, 64}, 2)}}});
}

void add_deepep(Calls& calls) {
  const Tensors ids = ids_of(16, 6);
  const Tensors weights = token_rows(f32, top_k, 20);
  const Tensors x = token_rows(bf16, 512, 10);
  const Named<Tensors> inputs = {{"topk_idx", ids}, {"x", x}, {"topk_weights", weights}};
  const Params v1 = {{"num_experts", 16}};
  add(calls, "deepep.layout", ranks, v1, {{"topk_idx", ids}});
  add(calls, "deepep.v1_dispatch", ranks, v1 | Params{{"num_worst_tokens", 24}}, inputs);
  const Capture sent =
      add(calls, "deepep.v1_dispatch", ranks, v1 | Params{{"expert_alignment", 4}}, inputs);
  add(calls, "deepep.v1_combine", ranks, v1,
      {{"topk_idx", ids},
       {"x", noise_like(outputs(sent, "recv_x"), bf16, 30)},
       {"bias_0", x},
       {"topk_weights", outputs(sent, "recv_topk_weights")}});

  const Params sized = v1 | Params{{"max_tokens", 8}};
  const Capture listed =
      add(calls, "deepep.ll_dispatch", ranks,
          sized | Params{{"use_fp8", true}, {"round_scale", true}, {"use_ue8m0", true}},
          {{"topk_idx", ids}, {"x", x}});
  add(calls, "deepep.nvfp4_ll_dispatch", ranks, sized,
      {{"topk_idx", ids},
       {"x", token_rows(bf16, 32, 10)},
       {"topk_weights", weights},
       {"x_global_scale", {list(f32, {300})}}});
  add(calls, "deepep.ll_combine", ranks, sized,
      {{"topk_idx", ids},
       {"topk_weights", weights},
       {"x", noise_like(outputs(listed, "recv_x"), bf16, 40)},
       {"src_info", outputs(listed, "src_info")},
       {"layout_range", outputs(listed, "layout_range")}});

  for (const bool expand : {false, true}) {
    const Params v2 = sized | Params{{"ranks_per_node", 2}, {"do_expand", expand}};
    add(calls, "deepep.dispatch", ranks,
        v2 | Params{{"do_cpu_sync", false}, {"deterministic", true}}, inputs);
    const Capture out =
        add(calls, "deepep.dispatch", ranks, v2 | Params{{"expert_alignment", 2}}, inputs);
    Named<Tensors> back = {{"topk_idx", ids},
                           {"x", noise_like(outputs(out, "recv_x"), bf16, 50)},
                           {"recv_src", outputs(out, "recv_src")},
                           {"topk_weights", outputs(out, "recv_topk_weights")}};
    if (expand) back["recv_slots"] = outputs(out, "recv_slots");
    add(calls, "deepep.combine", ranks, v2, back);
    back["x"] = x;
    back["topk_weights"] = weights;
    add(calls, "deepep.cached_dispatch", ranks, v2 | Params{{"expert_alignment", 2}}, back);
  }
  const Capture cast = add(calls, "deepep.fp8_cast", 1, {}, {{"x", {x[0]}}});
  add(calls, "deepep.fp8_cast_back", 1, {},
      {{"q", outputs(cast, "q")}, {"sf", outputs(cast, "sf")}});
}

void add_flashinfer(Calls& calls) {
  const std::string prefix = "flashinfer-mnnvl.";
  const Params room = {{"max_token_count_per_rank", 8}};
  const Params params = room | Params{{"expert_count", 16}, {"top_k", top_k}};
  const Tensor gathered = random_ids(32, top_k, 16, 1, 6, i32);
  const Capture targets =
      add(calls, prefix + "target_rank", 1, {{"expert_count", 16}, {"ep_size", ranks}},
          {{"token_selected_experts", {gathered}}});
  const Capture indices = add(calls, prefix + "prepare_indices", ranks, params,
                              {{"gathered_target_rank_ids", outputs(targets, "target_rank_ids")}});
  add(calls, prefix + "local_gather", ranks, params,
      {{"gathered_expert_ids", {gathered}},
       {"gathered_scales", {noise(f32, gathered.shape(), 2)}},
       {"recv_cumsum", outputs(indices, "recv_cumsum")},
       {"local_gather_indices", outputs(indices, "local_gather_indices")}});

  const Capture plan =
      add(calls, prefix + "prepare", ranks, params | Params{{"slot_count", 20}},
          {{"expert_ids", ids_of(21, 0, i32)},
           {"scales", token_rows(f32, top_k, 3)},
           {"expert_statics", on_ranks([](Index rank) { return noise(i32, {16}, rank, 50); })}});
  const auto with_plan = [&](const char* sent, Named<Tensors> inputs) {
    for (const char* name : {"send_cumsum", "recv_cumsum", "recv_indices", sent})
      inputs[name] = outputs(plan, name);
    return inputs;
  };
  const Tensors x = token_rows(f16, 16, 4);
  const Capture sent =
      add(calls, prefix + "alltoallv", ranks, room, with_plan("send_indices", {{"x", x}}));
  const Tensors rows = noise_like(outputs(sent, "output"), f16, 5);
  add(calls, prefix + "comm", ranks, {},
      with_plan("send_indices", {{"input", x}, {"output", rows}}));
  add(calls, prefix + "combine", ranks,
      {{"top_k", top_k}, {"token_counts", std::vector(tokens.begin(), tokens.end())}},
      with_plan("backward_indices", {{"x", rows}}));
}

void add_nvlink_one_sided(Calls& calls) {
  const Named<Tensors> inputs = {{"topk_ids", on_ranks([](Index rank) {
                                    return random_ids(tokens[rank], 6, 16, rank, 6, i32);
                                  })},
                                 {"hidden_states", token_rows(bf16, 16, 1)},
                                 {"topk_weights", token_rows(f32, 6, 2)}};
  const Tensors rows = on_ranks([](Index rank) { return noise(bf16, {ranks * 8, 16}, rank); });
  const Params room = {{"max_tokens", 8}};
  const Params params = room | Params{{"num_experts", 16}};
  Named<Tensors> all = inputs;
  all["hidden_states_scale"] = token_rows(f32, 1, 3);
  all["eplb_local_stats"] = on_ranks([](Index rank) { return noise(i32, {16}, rank, 50); });
  const Capture sent = add(calls, "nvlink-one-sided.dispatch", ranks, params, all);
  for (const Params& way : {Params{}, Params{{"low_precision_combine", true}},
                            Params{{"kernels", "trtllm_moe_alltoall"}}}) {
    add(calls, "nvlink-one-sided.combine", ranks, room | way,
        {{"topk_target_ranks", outputs(sent, "topk_target_ranks")},
         {"topk_target_indices", outputs(sent, "topk_target_indices")},
         {"expert_output", rows}});
  }
  Named<Tensors> to_itself = inputs;
  for (auto& [name, tensors] : to_itself) tensors.resize(1);
  add(calls, "nvlink-one-sided.dispatch", 1, params | Params{{"sync_protocol", "sentinel"}},
      to_itself);
}

void add_mindspeed(Calls& calls) {
  const Params params = {{"num_experts", 8}};
  const Tensors ids = ids_of(8, 0);
  add(calls, "mindspeed.force_balance", 1, params, {{"selected_experts", {ids[0]}}});
  add(calls, "mindspeed.preprocess", ranks, params, {{"selected_experts", ids}});
  // Wider than a task of the matmul, and not a multiple of any vector's width.
  const Index hidden = 83;
  for (const DType dtype : {bf16, f32}) {
    const Tensors x = token_rows(dtype, hidden, 1);
    const Capture sent = add(calls, "mindspeed.dispatch", ranks, params,
                             {{"selected_experts", ids}, {"hidden_states", x}});
    add(calls, "mindspeed.combine", ranks, params,
        {{"selected_experts", ids},
         {"expert_output", noise_like(outputs(sent, "expert_input"), dtype, 2)},
         {"routing_weights", token_rows(f32, top_k, 3)},
         {"grad_output", token_rows(f32, hidden, 4)}});
    add(calls, "mindspeed.grouped_matmul", 1, {},
        {{"x", {x[0]}},
         {"weight", {noise(dtype, {3, hidden, 150}, 5, 0.1F)}},
         {"group_list", {list(i64, {5, 0, 1})}},
         {"grad_y", {noise(dtype, {6, 150}, 6)}}});
    add(calls, "mindspeed.swiglu", 1, {{"swiglu_limit", 1.5}},
        {{"x", {noise(dtype, {5, 32}, 7)}}, {"grad_y", {noise(dtype, {5, 16}, 8)}}});
    Named<Tensors> inputs = {
        {"selected_experts", ids},
        {"hidden_states", x},
        {"routing_weights", token_rows(dtype, 8, 9)},
        {"fc1_weight",
         on_ranks([&](Index rank) { return noise(dtype, {2, hidden, 14}, 10 + rank, 0.05F); })},
        {"fc2_weight",
         on_ranks([&](Index rank) { return noise(dtype, {2, 7, hidden}, 20 + rank, 0.1F); })}};
    add(calls, "mindspeed.forward", ranks, params | Params{{"fused", true}}, inputs);
    inputs["grad_output"] = noise_like(x, dtype, 30);
    add(calls, "mindspeed.backward", ranks, params, inputs);
  }
}

void add_mega_moe(Calls& calls) {
  const Params packed = {{"gran_k", 32}, {"use_ue8m0", true}, {"use_packed_ue8m0", true}};
  add(calls, "mega-moe.quantize_fp8", 1, {{"use_ue8m0", false}},
      {{"x", {noise(f32, {3, 200}, 1)}}});
  const Capture fp4 =
      add(calls, "mega-moe.quantize_fp4", 1, packed, {{"x", {noise(bf16, {3, 128}, 2)}}});
  add(calls, "mega-moe.dequantize_fp4", 1, {{"gran_k", 32}, {"use_packed_ue8m0", true}},
      {{"q", outputs(fp4, "q")}, {"sf", outputs(fp4, "sf")}});
  add(calls, "mega-moe.requantize", 1, {}, {{"a", {noise(f32, {3, 64}, 3)}}});
  add(calls, "mega-moe.transform_weights", 1, {}, mega_moe_weights(1, 128, 128, 4));
  add(calls, "mega-moe.buffer_layout", ranks,
      {{"num_experts", 8},
       {"num_max_tokens_per_rank", 8},
       {"num_topk", 2},
       {"hidden", 512},
       {"intermediate_hidden", 512}},
      {});
  calls.push_back(mega_moe_call({3, 0, 4}, 2, 3, 256, 128));
}

void add_mscclpp(Calls& calls) {
  const std::vector<std::tuple<std::string, DType, std::string>> types = {
      {"float16", f16, "float16"},
      {"bfloat16", bf16, "float32"},
      {"float32", f32, "float32"},
      {"float8_e4m3fn", e4m3fn, "float16"},
      {"int32", i32, "int32"}};
  for (const mscclpp::Algorithm& algorithm : mscclpp::algorithms()) {
    const auto& [name, dtype, accumulator] =
        types[(&algorithm - mscclpp::algorithms().data()) % types.size()];
    const bool gathers = algorithm.start == mscclpp::Algorithm::Start::none;
    Params params = {{"algorithm", std::string(algorithm.name)},
                     {"dtype", name},
                     {"nblocks", 4},
                     {"nthreads", 96}};
    if (!gathers) params["accum_dtype"] = accumulator;
    add(calls, gathers ? "mscclpp.allgather" : "mscclpp.allreduce", ranks, params,
        {{"x", on_ranks([dtype = dtype](Index rank) { return noise(dtype, {256}, rank, 3); })}});
  }
  const Capture codes =
      add(calls, "mscclpp.fp8_encode", 1, {{"format", "e4m3b15"}, {"encoder", "kernel"}},
          {{"x", {noise(f32, {64}, 1)}}});
  add(calls, "mscclpp.fp8_decode", 1, {{"format", "e4m3b15"}},
      {{"codes", outputs(codes, "codes")}});
}

void add_routing(Calls& calls) {
  const Named<Tensors> logits = {{"logits", {noise(f32, {12, 16}, 1, 2)}}};
  Named<Tensors> biased = logits;
  biased["bias"] = {noise(f32, {16}, 2, 0.1F)};
  const Params grouped = {{"top_k", 4}, {"num_groups", 4}, {"topk_groups", 2}, {"scale", 2.5}};
  add(calls, "routing.softmax_topk", 1,
      {{"top_k", 3}, {"renormalize", true}, {"weights_dtype", "BF16"}}, logits);
  add(calls, "routing.deepseek_v2", 1, grouped, logits);
  add(calls, "routing.deepseek_v3", 1, grouped | Params{{"renormalize", true}}, biased);
  add(calls, "routing.megatron_topk", 1, grouped | Params{{"score_function", "softmax"}}, logits);
  const Capture dense = add(calls, "routing.megatron_topk", 1,
                            grouped | Params{{"score_function", "sigmoid"}}, biased);
  const Tensors probs = outputs(dense, "probs");
  add(calls, "routing.capacity", 1, {{"top_k", 4}, {"capacity_factor", 0.9}},
      {{"probs", probs}, {"map", outputs(dense, "map")}});
  add(calls, "routing.gshard", 1, {{"top_k", 2}, {"capacity", 2}, {"batch_prioritized", true}},
      {{"probs", probs}});
  add(calls, "routing.expert_choice", 1, {{"capacity", 3}}, {{"probs", probs}});
  add(calls, "routing.eplb", 1,
      {{"num_replicas", 12}, {"num_groups", 4}, {"num_nodes", 2}, {"num_gpus", 4}},
      {{"weight", {table(i64, 8, {11, 70, 23, 43, 13, 7, 91, 37})}}});
}

void add_dispatcher(Calls& calls) {
  const Params params = {{"num_experts", 8}};
  Named<Tensors> inputs = {{"x", token_rows(bf16, 16, 0)},
                           {"ids", ids_of(8, 4)},
                           {"weights", token_rows(f32, top_k, 4)}};
  const Capture sent =
      answered(calls.emplace_back(call_of("dispatcher.dispatch", ranks, params, inputs)));
  for (const char* name : {"rows", "experts"})
    inputs[name] = on_ranks([&](Index rank) { return sent.ranks[rank].outputs.at(name); });
  inputs["results"] =
      on_ranks([&](Index rank) { return noise(bf16, inputs["rows"][rank].shape(), 8 + rank); });
  calls.push_back(call_of("dispatcher.combine", ranks, params, inputs));
  inputs.insert({{"grad_y", token_rows(bf16, 16, 12)}, {"grad_rows", inputs["results"]}});
  calls.push_back(call_of("dispatcher.backward", ranks, params, inputs));
}

void add_layer(Calls& calls) {
  Named<Tensors> inputs = {{"x", token_rows(f32, 16, 0)},
                           {"router", {noise(f32, {16, 4}, 4, 0.25F)}},
                           {"up", {noise(f32, {4, 16, 8}, 5, 0.25F)}},
                           {"down", {noise(f32, {4, 4, 16}, 6)}}};
  calls.push_back(call_of("layer.forward", ranks, {{"top_k", 2}}, inputs));
  inputs["grad_y"] = token_rows(f32, 16, 7);
  calls.push_back(call_of("layer.backward", ranks, {{"top_k", 2}}, inputs));
}

}  // namespace

Named<Tensors> mega_moe_weights(Index experts, Index hidden, Index intermediate, Index seed) {
  Named<Tensors> weights;
  for (const auto& [layer, rows, depth] :
       {std::tuple{"l1", 2 * intermediate, hidden}, {"l2", hidden, intermediate}}) {
    const Tensor plain =
        noise(f32, {experts * rows, depth}, seed + rows, 1 / std::sqrt(static_cast<float>(depth)));
    const Capture packed = answered(call_of(
        "mega-moe.quantize_fp4", 1,
        {{"gran_k", 32}, {"use_ue8m0", true}, {"use_packed_ue8m0", true}}, {{"x", {plain}}}));
    (weights[layer + std::string("_w")] = outputs(packed, "q"))[0].reshape(
        {experts, rows, depth / 2});
    (weights[layer + std::string("_sf")] = outputs(packed, "sf"))[0].reshape(
        {experts, rows, depth / 128});
  }
  return weights;
}

Capture mega_moe_call(const std::vector<Index>& token_counts, Index local_experts, Index slots,
                      Index hidden, Index intermediate) {
  const Index group = std::ssize(token_counts);
  Capture capture = call_of("mega-moe.forward", group,
                            {{"num_experts", group * local_experts},
                             {"num_max_tokens_per_rank", 8},
                             {"num_topk", slots},
                             {"hidden", hidden},
                             {"intermediate_hidden", intermediate},
                             {"activation_clamp", 2.5}},
                            {});
  for (Index rank = 0; rank < group; ++rank) {
    const Index count = token_counts[rank];
    Capture x = answered(call_of("mega-moe.quantize_fp8", 1,
                                 {{"gran_k", 32}, {"use_ue8m0", true}, {"use_packed_ue8m0", true}},
                                 {{"x", {noise(bf16, {count, hidden}, rank)}}}));
    Named<Tensor>& inputs = capture.ranks[rank].inputs;
    inputs = answered(call_of("mega-moe.transform_weights", 1, {},
                              mega_moe_weights(local_experts, hidden, intermediate, rank)))
                 .common.outputs;
    inputs.insert({{"x", output(x, "q")},
                   {"x_sf", output(x, "sf")},
                   {"topk_idx", random_ids(count, slots, group * local_experts, rank, 8)},
                   {"topk_weights", noise(f32, {count, slots}, 9 + rank)}});
  }
  return capture;
}

const std::vector<Capture>& sample_calls() {
  static const Calls all = [] {
    Calls calls;
    for (const auto add_contract :
         {add_nccl_ep, add_deepep, add_flashinfer, add_nvlink_one_sided, add_mindspeed,
          add_mega_moe, add_mscclpp, add_routing, add_dispatcher, add_layer}) {
      add_contract(calls);
    }
    return calls;
  }();
  return all;
}

}  // namespace tokenyard::test
