// A Hugging Face config.json. The rules are those of each family's class in
// huggingface/transformers 5.27.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "app/files/fields.h"
#include "app/importers/registry.h"
#include "sim/config/limits.h"

namespace tokenyard::app::huggingface_config {
namespace {

/// Looks up the keys of a config, and remembers which were asked for.
class ConfigKeys {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit ConfigKeys(const Node& config);

  /// The language model's part of the file.
  const Node& text() const { return *sections_[0]; }
  /// The first of `names` that has a value. "a.b" is the key b under a.
  std::optional<Field> find(Names names);
  Index integer_or(Names names, Index otherwise);
  /// The items of a list, or the letters of a pattern, up to `most`. Empty if there is none.
  std::vector<std::string> items(Names names, Index most);
  /// Gives `to` the key, if one of `names` has a value.
  void copy(Node& to, const std::string& key, Names names);
  void set(Node& to, const std::string& key, Index value) const;
  bool was_asked_for(const std::string& key) const { return asked_.contains(key); }

 private:
  std::vector<const Node*> sections_;
  std::set<std::string> asked_;
};

ConfigKeys::ConfigKeys(const Node& config) : sections_{&config} {
  if (const auto nested = find({"text_config"}))
    sections_.insert(sections_.begin(), &nested->node());
}

std::optional<Field> ConfigKeys::find(Names names) {
  asked_.insert(names.begin(), names.end());
  for (const std::string_view name : names) {
    const bool may_be_outside =
        name.starts_with("quantization_config") || name == "tie_word_embeddings";
    for (const Node* section : sections_) {
      const std::size_t dot = name.find('.');
      const Node* value = section->find(name.substr(0, dot));
      if (value != nullptr && dot != std::string_view::npos)
        value = value->find(name.substr(dot + 1));
      if (value != nullptr && !value->is_empty()) return Field(*value, std::string(name));
      if (!may_be_outside) break;
    }
  }
  return std::nullopt;
}

Index ConfigKeys::integer_or(Names names, Index otherwise) {
  const std::optional<Field> value = find(names);
  return value ? value->integer(0, sim::max_model_width) : otherwise;
}

std::vector<std::string> ConfigKeys::items(Names names, Index most) {
  std::vector<std::string> all;
  const std::optional<Field> value = find(names);
  if (!value) return all;
  for (const char letter : value->node().text.value_or("")) all.emplace_back(1, letter);
  for (const Node::Entry& item : value->node().entries) {
    all.push_back(Field(item.value, "an item of this list").text());
  }
  all.resize(std::min(std::ssize(all), most));
  return all;
}

void ConfigKeys::copy(Node& to, const std::string& key, Names names) {
  if (const std::optional<Field> value = find(names)) to.child(key, value->place()) = value->node();
}

void ConfigKeys::set(Node& to, const std::string& key, Index value) const {
  to.child(key, text().place).text = std::to_string(value);
}

/// For each layer, our name for its attention or for its MLP. Empty where it has none.
using LayerNames = std::vector<std::string>;

/// Unset if a layer is of another kind.
std::optional<LayerNames> by_name(const std::vector<std::string>& names) {
  const std::vector<Choice<NameList>> kinds = {
      {"gqa",
       {"full_attention", "attention", "indexed_attention", "deepseek_sparse_attention", "*", "0"}},
      {"sliding", {"sliding_attention", "chunked_attention", "1"}},
      {"linear", {"linear_attention", "mamba", "M"}},
      {"csa", {"compressed_sparse_attention", "4"}},
      {"hca", {"heavily_compressed_attention", "128"}},
      {"", {"moe", "mlp", "E", "-"}}};
  LayerNames ours;
  for (const std::string& name : names) {
    const auto kind = std::ranges::find_if(
        kinds, [&](const auto& own) { return std::ranges::count(own.value, name) > 0; });
    if (kind == kinds.end()) return std::nullopt;
    ours.emplace_back(kind->name);
  }
  return ours;
}

/// Before its kinds are told from their kin: "gqa" stands for all full attention.
std::optional<LayerNames> attention_layers(ConfigKeys& keys, Index layers,
                                           const std::string& family) {
  const std::vector<std::string> names =
      keys.items({"layers_block_type", "hybrid_override_pattern", "layer_types",
                  "hybrid_layer_pattern", "compress_ratios"},
                 layers);
  if (!names.empty()) return by_name(names);
  LayerNames all(layers, "gqa");
  if (const auto linear = keys.items({"linear_attn_config.kda_layers"}, layers); !linear.empty()) {
    // These count from 1.
    for (Index layer = 0; layer < layers; ++layer) {
      if (std::ranges::count(linear, std::to_string(layer + 1)) > 0) all[layer] = "linear";
    }
    return all;
  }
  const Index period =
      std::max<Index>(keys.integer_or({"full_attention_interval", "no_rope_layer_interval"},
                                      family == "gpt_oss" ? 2 : 4),
                      1);
  const auto between_full_ones = [&](const char* kind) {
    for (Index layer = 0; layer < layers; ++layer)
      all[layer] = (layer + 1) % period == 0 ? "gqa" : kind;
    return all;
  };
  if (keys.find({"linear_num_value_heads"})) return between_full_ones("linear");
  if (family == "llama4" || family == "gpt_oss") {
    const std::vector<std::string> listed = keys.items({"no_rope_layers"}, layers);
    return listed.empty() ? between_full_ones("sliding") : by_name(listed);
  }
  const auto is_used = keys.find({"use_sliding_window"});
  if (!keys.find({"sliding_window"}) || (is_used && !is_used->boolean())) return all;
  if (family == "mixtral" || family == "phimoe" || family == "qwen3_moe")
    return LayerNames(layers, "sliding");
  return std::nullopt;
}

void read_indexer(ConfigKeys& keys, Node& kind) {
  keys.copy(kind, "index_top_k", {"index_topk"});
  keys.copy(kind, "index_heads", {"index_n_heads"});
  keys.copy(kind, "index_dim", {"index_head_dim"});
}

void read_heads(ConfigKeys& keys, Node& kind, const std::string& family) {
  keys.copy(kind, "heads", {"num_attention_heads", "n_heads"});
  keys.copy(kind, "value_dim", {"v_head_dim"});
  keys.copy(kind, "output_gate", {"attn_output_gate", "mla_use_output_gate"});
  if (family == "qwen3_next") kind.child("output_gate", kind.place).text = "true";
  if (keys.find({"kv_lora_rank"})) {
    keys.copy(kind, "head_dim", {"qk_nope_head_dim"});
    keys.copy(kind, "rope_dim", {"qk_rope_head_dim"});
    keys.copy(kind, "query_rank", {"q_lora_rank"});
    keys.copy(kind, "kv_rank", {"kv_lora_rank"});
    read_indexer(keys, kind);
  } else {
    keys.copy(kind, "kv_heads", {"num_key_value_heads", "attn_config.kv_n_heads"});
    keys.copy(kind, "head_dim", {"head_dim"});
  }
}

void read_kind(ConfigKeys& keys, const std::string& name, Node& kind, const std::string& family) {
  if (name == "linear") {
    keys.copy(kind, "heads",
              {"linear_num_value_heads", "linear_attn_config.num_heads", "mamba_num_heads"});
    keys.copy(kind, "kv_heads", {"linear_num_key_heads", "n_groups"});
    keys.copy(kind, "head_dim",
              {"linear_key_head_dim", "linear_attn_config.head_dim", "ssm_state_size"});
    keys.copy(kind, "value_dim", {"linear_value_head_dim", "mamba_head_dim"});
    return;
  }
  if (family == "deepseek_v4") {
    keys.copy(kind, "heads", {"num_attention_heads"});
    keys.copy(kind, "head_dim", {"head_dim"});
    keys.copy(kind, "window", {"sliding_window"});
    keys.copy(kind, "query_rank", {"q_lora_rank"});
    keys.copy(kind, "output_groups", {"o_groups"});
    keys.copy(kind, "output_rank", {"o_lora_rank"});
    if (name == "hca")
      keys.copy(kind, "compression", {"compress_rates.heavily_compressed_attention"});
    if (name != "csa") return;
    keys.copy(kind, "compression", {"compress_rates.compressed_sparse_attention"});
    return read_indexer(keys, kind);
  }
  read_heads(keys, kind, family);
  if (name != "sliding") return;
  keys.copy(kind, "window", {"sliding_window", "attention_chunk_size"});
  keys.copy(kind, "heads", {"swa_num_attention_heads"});
  keys.copy(kind, "kv_heads", {"swa_num_key_value_heads"});
  keys.copy(kind, "head_dim", {"swa_head_dim"});
  keys.copy(kind, "value_dim", {"swa_v_head_dim"});
}

/// Adds `attention` and `layer_order` to the model, or else says why not.
void read_attention(ConfigKeys& keys, const LayerNames& mlps, ModelConfig& config) {
  const Field file(keys.text(), "the attention");
  std::optional<LayerNames> layers = attention_layers(keys, std::ssize(mlps), config.family);
  if (!layers || !keys.find({"num_attention_heads", "n_heads"})) {
    config.about_attention.push_back(file.remark("is of a kind that has no model here"));
    return;
  }
  if (!keys.items({"indexer_types"}, 1).empty() || keys.integer_or({"index_topk_freq"}, 1) > 1)
    config.about_attention.push_back(file.remark("is timed with an indexer in every layer"));
  for (std::string& name : *layers) {
    if (name == "gqa" && keys.find({"kv_lora_rank"})) name = "mla";
    if ((name == "gqa" || name == "sliding") && config.family == "deepseek_v4") name = "swa";
  }
  for (const std::string& name : std::set(layers->begin(), layers->end())) {
    if (name.empty()) continue;
    Node& kind = config.model.child("attention", file.place()).child(name, file.place());
    keys.set(kind, "layers", std::ranges::count(*layers, name));
    read_kind(keys, name, kind, config.family);
  }
  if (mlps.empty()) return;
  layers->resize(mlps.size());
  Node& order = config.model.child("layer_order", file.place());
  order.is_list = true;
  for (std::size_t i = 0; i < mlps.size(); ++i) {
    const std::string both =
        boost::trim_copy_if((*layers)[i] + "+" + mlps[i], boost::is_any_of("+"));
    if (!both.empty()) order.entries.push_back({"", file.place(), {file.place(), "", both}});
  }
}

// Those whose classes in huggingface/transformers 5.27, or whose own configs, follow the rules
// here.
constexpr std::array families = {"dbrx",        "deepseek_v2", "deepseek_v3", "deepseek_v32",
                                 "deepseek_v4", "dots1",       "glm4_moe",    "glm4_moe_lite",
                                 "glm_moe_dsa", "gpt_oss",     "granitemoe",  "granitemoeshared",
                                 "kimi_k2",     "kimi_linear", "llama4",      "mimo_v2_flash",
                                 "minimax_m2",  "mixtral",     "nemotron_h",  "olmoe",
                                 "phimoe",      "qwen2_moe",   "qwen3_5_moe", "qwen3_moe",
                                 "qwen3_next",  "qwen3_vl_moe"};

constexpr std::string_view looked_for =
    "n_routed_experts, num_experts, num_local_experts or moe_num_experts, with "
    "num_experts_per_tok, "
    "num_experts_per_token or moe_top_k";

std::optional<std::string> format_named(const std::optional<Field>& named) {
  using Spelling = Choice<std::string_view>;
  constexpr std::array spellings = {
      Spelling{"bf16", "bf16"},   Spelling{"bfloat16", "bf16"},
      Spelling{"fp8", "fp8"},     Spelling{"float-quantized", "fp8"},
      Spelling{"mxfp8", "mxfp8"}, Spelling{"fp4", "mxfp4"},
      Spelling{"mxfp4", "mxfp4"}, Spelling{"mxfp4-pack-quantized", "mxfp4"},
      Spelling{"nvfp4", "nvfp4"}, Spelling{"nvfp4-pack-quantized", "nvfp4"},
  };
  for (const Spelling& spelling : spellings) {
    if (named && boost::iequals(named->node().text.value_or(""), spelling.name))
      return std::string(spelling.value);
  }
  return std::nullopt;
}

void read_formats(ConfigKeys& keys, ModelConfig& config) {
  const auto of_all = keys.find({"quantization_config.quant_algo", "quantization_config.format",
                                 "quantization_config.quant_method", "quantization_config"});
  const auto own = keys.find({"expert_dtype", "quantization_config.expert_dtype"});
  const std::optional<Field>& named = own ? own : of_all;
  if (!named) return;
  // Checkpoints in 4 bits keep all but the experts wide.
  if (format_named(of_all) == "fp8") config.model.child("dtype", named->place()).text = "fp8";
  if (const std::optional<std::string> dtype = format_named(named)) {
    config.model.child("expert_dtype", named->place()).text = dtype;
    return;
  }
  config.about_dtype.push_back(Field(named->node(), "the quantisation")
                                   .remark("is of an unknown kind, so the experts' weights count "
                                           "as bf16; set model.expert_dtype, as to int4"));
}

void read_experts(ConfigKeys& keys, ModelConfig& config) {
  Node& model = config.model;
  keys.copy(model, "latent", {"moe_latent_size", "routed_expert_hidden_size"});
  keys.copy(model, "experts",
            {"n_routed_experts", "num_experts", "num_local_experts", "moe_num_experts",
             "ffn_config.moe_num_experts"});
  // Not `top_k`, which is for sampling.
  keys.copy(model, "top_k",
            {"num_experts_per_tok", "num_experts_per_token", "moe_top_k", "ffn_config.moe_top_k"});
  keys.copy(model, "expert_intermediate",
            {"moe_intermediate_size", "ffn_config.ffn_hidden_size", "ffn_hidden_size",
             "intermediate_size"});
  keys.copy(model, "groups", {"n_group", "num_expert_group"});
  keys.copy(model, "top_groups", {"topk_group"});
  if (const auto activation = keys.find({"mlp_hidden_act"});
      activation && same_name(activation->text(), "relu2")) {
    model.child("gated", activation->place()).text = "false";
  }
  if (config.family == "gpt_oss") model.child("expert_bias", model.place).text = "true";
  const Index shared_width =
      keys.integer_or({"moe_shared_expert_intermediate_size", "shared_expert_intermediate_size",
                       "shared_intermediate_size"},
                      0);
  if (shared_width > 0) keys.set(model, "shared_intermediate", shared_width);
  // Llama 4 has one, and no key says so.
  if (shared_width > 0 || config.family == "llama4") keys.set(model, "shared_experts", 1);
  keys.copy(model, "shared_experts", {"n_shared_experts", "num_shared_experts"});
}

/// Returns each one's MLP. Those that predict further tokens are not counted.
LayerNames read_layers(ConfigKeys& keys, Node& model) {
  const auto blocks =
      keys.items({"layers_block_type", "hybrid_override_pattern"}, sim::max_layers + 1);
  const auto stated = keys.find({"num_hidden_layers", "n_layers"});
  const Index layers =
      stated && blocks.empty() ? stated->integer(1, sim::max_layers) : std::ssize(blocks);
  const Index first = keys.integer_or({"first_k_dense_replace", "num_dense_layers"}, 0);
  const Index step =
      std::max<Index>(keys.integer_or({"interleave_moe_layer_step", "decoder_sparse_step"}, 1), 1);
  const auto frequency = keys.find({"mlp_layer_types", "moe_layer_freq"});
  const bool is_list = frequency && frequency->node().is_list;
  const auto marks = is_list ? keys.items({"mlp_layer_types", "moe_layer_freq"}, layers) : blocks;
  const auto sparse_ids = keys.items({"moe_layers"}, layers);
  const auto dense_ids = keys.items({"mlp_only_layers"}, layers);
  if (layers == 0) return {};
  if (is_list && std::ssize(marks) < layers)
    frequency->refuse(fmt::format("lists {} of the {} layers", marks.size(), layers));
  const Index period = frequency && !is_list ? frequency->integer(1, sim::max_layers) : 1;

  LayerNames mlps(layers);
  for (Index layer = 0; layer < layers; ++layer) {
    const auto is_in = [&](const std::vector<std::string>& ids) {
      return std::ranges::count(ids, std::to_string(layer)) > 0;
    };
    const auto is_marked = [&](ConfigKeys::Names names) {
      return std::ranges::count(names, marks[layer]) > 0;
    };
    const bool is_sparse = !marks.empty() ? is_marked({"1", "sparse", "moe", "hash_moe", "E"})
                           : !sparse_ids.empty() ? is_in(sparse_ids)
                                                 : layer >= first && layer % period == 0 &&
                                                       (layer + 1) % step == 0 && !is_in(dense_ids);
    // A block of Nemotron-H may be attention alone.
    mlps[layer] = is_sparse ? "moe" : blocks.empty() || is_marked({"mlp", "-"}) ? "dense" : "";
  }
  const Index dense = std::ranges::count(mlps, "dense");
  keys.set(model, "moe_layers", std::ranges::count(mlps, "moe"));
  keys.set(model, "dense_layers", dense);
  if (dense > 0)
    keys.copy(model, "dense_intermediate", {"intermediate_size_mlp", "intermediate_size"});
  return mlps;
}

/// Any such key could change what the others mean.
void refuse_unread_keys(const ConfigKeys& keys, const std::string& family) {
  for (const Node::Entry& entry : keys.text().entries) {
    const auto has = [&](const char* word) { return boost::icontains(entry.key, word); };
    const bool is_off =
        entry.value.is_empty() || entry.value.text == "false" || entry.value.text == "0";
    if (is_off || keys.was_asked_for(entry.key) || !(has("expert") || has("moe") || has("dense")))
      continue;
    throw InputError(
        entry.place,
        fmt::format("the family {} is unknown, and so is its key {}. Looked for: {}. Write the "
                    "model's shape as YAML instead. Known families: {}",
                    quote(family), quote(entry.key), looked_for, fmt::join(families, ", ")));
  }
}

ModelConfig read_model_config(const TextFile& file) {
  const Node document = parse_mapping(file);
  ConfigKeys keys(document);
  ModelConfig config{{keys.text().place}};
  keys.copy(config.model, "hidden", {"hidden_size", "d_model"});
  if (config.model.is_empty()) {
    throw InputError(
        keys.text().place,
        fmt::format("this is no model's config. Looked for hidden_size or d_model, and for {}",
                    looked_for));
  }
  if (const auto type = keys.find({"model_type"})) config.family = lower_case(type->text());
  if (config.family.ends_with("_text")) boost::erase_last(config.family, "_text");
  read_experts(keys, config);
  read_formats(keys, config);
  const LayerNames mlps = read_layers(keys, config.model);
  keys.copy(config.model, "residual_streams", {"hc_mult"});
  keys.copy(config.model, "vocabulary", {"vocab_size"});
  keys.copy(config.model, "tied_embeddings", {"tie_word_embeddings"});
  if (const Node* experts = config.model.find("experts");
      experts != nullptr && experts->text == "0")
    config.model.take("experts");

  if (std::ranges::count(families, config.family) > 0) {
    read_attention(keys, mlps, config);
    return config;
  }
  refuse_unread_keys(keys, config.family);
  config.about_family.push_back(Field(keys.text(), "the family " + quote(config.family))
                                    .remark("is unknown: its experts and layers are read by the "
                                            "usual keys, and its attention is not read"));
  return config;
}

}  // namespace

Importer importer() {
  const auto sniff = [](const Sniffer& own) {
    return boost::iends_with(own.file.path, ".json") || (own.is_json && own.has("\"model_type\""));
  };
  return {.title = "a Hugging Face config",
          .signs = "JSON with hidden_size",
          .sniff = sniff,
          .model = read_model_config};
}

}  // namespace tokenyard::app::huggingface_config
