#include "sim/step/op_graph.h"

#include <algorithm>

#include "sim/ops/exchange/protocol.h"
#include "sim/step/attention_block.h"
#include "sim/step/compressed_attention.h"

namespace tokenyard::sim {
namespace {

using Ops = std::vector<OpNode>;
using Layers = std::vector<std::pair<LayerKind, Index>>;

Ops operator+(Ops first, const Ops& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Ops on_share(double rows_per_token, Ops ops) {
  for (OpNode& node : ops) node.rows_per_token = rows_per_token;
  return ops;
}

/// Over so many BF16 values of each token, read and written.
OpNode pass_over(Index values, double launches = 1) {
  return {Elementwise{bf16_format.row(values), launches}, "elementwise"};
}

class GraphBuilder {
 public:
  GraphBuilder(const Scenario& scenario, const Step& step)
      : scenario_(scenario), model_(scenario.model), step_(step) {}

  /// Each of `layers` counts for so many.
  OpGraph build(const Layers& layers) && {
    graph_.lead = scenario_.is_decode() ? 1 : 0;
    then("embedding", [&] { return embedding(); });
    for (const auto& [layer, count] : layers) {
      repeat_ = count;
      if (layer.attention || model_.attention.empty()) add_attention(layer.attention);
      if (layer.mlp == Mlp::dense) then("dense", [&] { return dense_mlp(); });
      if (layer.mlp == Mlp::moe) add_moe();
    }
    repeat_ = 1;
    then("head", [&] { return lm_head(); });
    return std::move(graph_);
  }

 private:
  /// Adds a task. Layers of one kind share the chain of that name, which is made once.
  Index add(const std::string& name, const std::function<Ops()>& make, std::array<Index, 2> after,
            Stream stream = Stream::compute) {
    const auto [entry, is_new] = chain_of_.try_emplace(name, graph_.chains.size());
    if (is_new) graph_.chains.push_back({make(), stream});
    graph_.chains[entry->second].repeat += repeat_;
    graph_.tasks.push_back({entry->second, after, moe_layer_});
    return std::ssize(graph_.tasks) - 1;
  }
  void then(const std::string& name, const std::function<Ops()>& make) {
    last_ = add(name, make, {last_, -1});
  }
  void yield() { graph_.tasks.back().yields = true; }

  Ops collective(Collective::Kind kind, Index width) const {
    if (tensor_ == 1) return {};
    return {{CollectiveOp{kind, {tensor_}, bf16_format.row(width)}, "tensor_parallel"}};
  }

  /// With the residual add. Engines fuse both into the all-reduce before them.
  Ops norm() const {
    Ops ops = {pass_over(4 * model_.hidden_size, is_replicated_ ? 0 : 1)};
    if (const Index streams = model_.residual_streams; streams > 1) {
      // Hyper-connections weigh the streams by a small GEMM, and mix them before and after.
      ops.push_back({Gemm{(2 + streams) * streams, streams * model_.hidden_size}, "projections"});
      ops.push_back(pass_over(3 * streams * model_.hidden_size, 2));
    }
    return on_share(own_share_, ops);
  }

  // Around what a tensor group splits.
  Ops enter() const {
    return is_replicated_ ? norm()
                          : norm() + collective(Collective::Kind::all_gather, model_.hidden_size);
  }
  Ops leave() const {
    return collective(
        is_replicated_ ? Collective::Kind::all_reduce : Collective::Kind::reduce_scatter,
        model_.hidden_size);
  }

  Ops feed_forward(Index intermediate, std::string_view part) const {
    const Index first = intermediate * (model_.gated ? 2 : 1);
    return {{Gemm{first, model_.hidden_size, model_.format}, part},
            {pass_over(first + intermediate).op, part},
            {Gemm{model_.hidden_size, intermediate, model_.format}, part}};
  }

  Ops embedding() const {
    if (model_.vocabulary == 0) return {};
    const OpNode table{Gemm{divide_up(model_.vocabulary, tensor_), model_.hidden_size},
                       "output_head", Extent::nothing, model_.tied_embeddings};
    return Ops{table, pass_over(2 * model_.hidden_size)} + leave();
  }

  Ops attention(std::optional<std::size_t> kind) const {
    if (step_.attention)
      return {{GivenTime{*step_.attention / real(step_.micro_batches)}, "attention"}};
    if (!kind) return {};
    const AttentionBlock block{model_.attention[*kind], model_.hidden_size, tensor_,
                               model_.attention_format, step_.kv_format};
    Ops ops = block.shape.is_compressed_family() ? compressed_nodes_of(block) : nodes_of(block);
    std::get<Gemm>(ops.back().op).format = model_.attention_output_format;
    return ops;
  }

  /// In decode it is cut in two, so that it covers both of the other micro-batch's exchanges.
  void add_attention(std::optional<std::size_t> kind) {
    const auto half = [&](bool is_first) {
      const Ops ops = attention(kind);
      const auto cut =
          std::ranges::find_if(ops, [](const OpNode& node) { return node.part == "attention"; });
      return is_first ? enter() + Ops(ops.begin(), cut) : Ops(cut, ops.end()) + leave();
    };
    const std::string name = std::to_string(kind.value_or(0));
    then("qkv" + name, [&] { return half(true); });
    if (scenario_.is_decode()) yield();
    then("core" + name, [&] { return half(false); });
  }

  Ops dense_mlp() const {
    return enter() + feed_forward(divide_up(model_.dense_intermediate, tensor_), "dense_layers") +
           leave();
  }

  /// A latent MoE's projection down, or up.
  Ops latent(Index to, Index from) const {
    if (to == from) return {};
    return {{Gemm{to, from}, "gate"}};
  }

  Ops gate() const {
    Ops ops = {{Gemm{model_.experts, model_.hidden_size}, "gate"}};
    // An operator that is handed all tokens picks their experts itself.
    if (!gathers_) ops.push_back({pass_over(2 * model_.experts).op, "gate"});
    ops = ops + latent(model_.moe_latent_size, model_.hidden_size);
    // The low-latency kernels cast their tokens as they send them.
    const QuantFormat& sent = scenario_.exchange.dispatch_format;
    if (sent.scale_bytes > 0 && !protocol_.pads_rows) {
      const Index width = model_.moe_latent_size;
      ops.push_back({Elementwise{bf16_format.row(width) + sent.row(width)}, "elementwise"});
    }
    return norm() + on_share(own_share_, ops);
  }

  Ops shared_experts() const {
    if (model_.shared_experts == 0) return {};
    const Index ways = splits_shared_ ? scenario_.moe_group_size() : 1;
    return on_share(
        real(ways) / real(tensor_),
        feed_forward(divide_up(model_.shared_experts * model_.shared_intermediate, ways),
                     "shared_experts"));
  }

  Ops moe_output() const {
    Ops ops = latent(model_.hidden_size, model_.moe_latent_size);
    if (model_.shared_experts > 0) ops.push_back(pass_over(3 * model_.hidden_size));
    return on_share(own_share_, ops);
  }

  /// In SGLang's order: the shared experts cover dispatch in decode, and else combine.
  void add_moe() {
    const bool overlaps =
        protocol_.fused == nullptr && (scenario_.is_decode() || step_.micro_batches > 1);
    const auto routed = [&](const char* name, LayerPart part, std::array<Index, 2> after) {
      return add(
          name, [&] { return Ops{{part, name}}; }, after,
          overlaps && part != LayerPart::experts ? Stream::communication : Stream::compute);
    };
    then("gate", [&] { return gate(); });
    const Index dispatch = routed("dispatch", LayerPart::dispatch, {last_, -1});
    const auto add_shared = [&] {
      const bool is_aside = scenario_.is_decode() && step_.micro_batches == 1;
      return add(
          "shared", [&] { return shared_experts(); }, {splits_shared_ ? dispatch : last_, -1},
          is_aside ? Stream::side : Stream::compute);
    };
    const bool is_early = scenario_.is_decode() || splits_shared_;
    Index shared = is_early ? add_shared() : -1;
    yield();
    const Index experts = routed("experts", LayerPart::experts, {dispatch, -1});
    const Index combine =
        routed("combine", LayerPart::combine, {experts, splits_shared_ ? shared : -1});
    yield();
    if (!is_early) shared = add_shared();
    last_ = add("output", [&] { return moe_output(); }, {combine, shared});
    ++moe_layer_;
  }

  Ops lm_head() const {
    if (model_.vocabulary == 0) return {};
    const Index own = divide_up(model_.vocabulary, tensor_);
    // The logits are widened to FP32 and passed over twice. A loss needs no other rank's.
    const bool trains = scenario_.is_training();
    Ops ops = Ops{{Gemm{own, model_.hidden_size}, "output_head"}} +
              (trains ? Ops{} : collective(Collective::Kind::all_gather, model_.vocabulary)) +
              Ops{{pass_over(7 * (trains ? own : model_.vocabulary), 3).op, "sampling"}};
    for (OpNode& node : ops) node.over = trains ? Extent::tokens : Extent::sampled;
    return enter() + ops;
  }

  const Scenario& scenario_;
  const Model& model_;
  const Step& step_;
  const Protocol protocol_ = protocol_of(scenario_.exchange);
  const Index tensor_ = scenario_.parallel.tensor;
  const bool gathers_ = protocol_.delivery == Protocol::Delivery::all_tokens;
  /// Between layers each GPU of a tensor group has all of its tokens, and else a share of them.
  const bool is_replicated_ = gathers_ && scenario_.experts_share_tokens();
  const double own_share_ = is_replicated_ ? 1 : 1 / real(tensor_);
  const bool splits_shared_ = is_replicated_ || scenario_.expert_tensor_size() > 1;

  OpGraph graph_;
  Named<std::size_t> chain_of_;
  Index repeat_ = 1;
  Index last_ = -1;
  Index moe_layer_ = 0;
};

}  // namespace

OpGraph forward_graph(const Scenario& scenario, const Step& step) {
  Layers layers;
  for (const LayerKind& layer : layers_of(scenario.model)) layers.emplace_back(layer, 1);
  return GraphBuilder(scenario, step).build(layers);
}

OpGraph condensed_graph(const Scenario& scenario, const Step& step) {
  const Model& model = scenario.model;
  Layers kinds = {{{{}, Mlp::dense}, model.dense_layers}, {{{}, Mlp::moe}, model.moe_layers}};
  for (std::size_t kind = 0; kind < model.attention.size(); ++kind)
    kinds.push_back({{kind}, model.attention[kind].layers});
  std::erase_if(kinds, [](const auto& kind) { return kind.second == 0; });
  return GraphBuilder(scenario, step).build(kinds);
}

}  // namespace tokenyard::sim
