#include "io/inputs/model_config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>

#include "io/inputs/config_keys.h"
#include "sim/scenario.h"

namespace tokenyard {
namespace {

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
  config.about_dtype.push_back(
      Field(named->node(), "the quantisation")
          .remark("is of an unknown kind, so the experts' weights count "
                  "as bf16; set model.expert_dtype. For INT4, mxfp4 has about the size"));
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
  const Index shared_width =
      keys.integer_or({"moe_shared_expert_intermediate_size", "shared_expert_intermediate_size",
                       "shared_intermediate_size"},
                      0);
  if (shared_width > 0) keys.set(model, "shared_intermediate", shared_width);
  // Llama 4 has one, and no key says so.
  if (shared_width > 0 || config.family == "llama4") keys.set(model, "shared_experts", 1);
  keys.copy(model, "shared_experts", {"n_shared_experts", "num_shared_experts"});
}

/// Returns how many there are. Those that predict further tokens are not counted.
Index read_layers(ConfigKeys& keys, Node& model) {
  const auto blocks = keys.items({"layers_block_type", "hybrid_override_pattern"}, max_layers + 1);
  const auto stated = keys.find({"num_hidden_layers", "n_layers"});
  const Index layers =
      stated && blocks.empty() ? stated->integer(1, max_layers) : std::ssize(blocks);
  const Index first = keys.integer_or({"first_k_dense_replace", "num_dense_layers"}, 0);
  const Index step =
      std::max<Index>(keys.integer_or({"interleave_moe_layer_step", "decoder_sparse_step"}, 1), 1);
  const auto frequency = keys.find({"mlp_layer_types", "moe_layer_freq"});
  const bool is_list = frequency && frequency->node().is_list;
  const auto marks = is_list ? keys.items({"mlp_layer_types", "moe_layer_freq"}, layers) : blocks;
  const auto sparse_ids = keys.items({"moe_layers"}, layers);
  const auto dense_ids = keys.items({"mlp_only_layers"}, layers);
  if (layers == 0) return 0;
  if (is_list && std::ssize(marks) < layers)
    frequency->refuse(fmt::format("lists {} of the {} layers", marks.size(), layers));
  const Index period = frequency && !is_list ? frequency->integer(1, max_layers) : 1;

  Index sparse = 0;
  Index dense = 0;
  for (Index layer = 0; layer < layers; ++layer) {
    const auto is_in = [&](const std::vector<std::string>& ids) {
      return std::ranges::count(ids, std::to_string(layer)) > 0;
    };
    const auto is_marked = [&](ConfigKeys::Names names) {
      return std::ranges::count(names, marks[layer]) > 0;
    };
    const bool is_sparse = !marks.empty()        ? is_marked({"1", "sparse", "moe", "E"})
                           : !sparse_ids.empty() ? is_in(sparse_ids)
                                                 : layer >= first && layer % period == 0 &&
                                                       (layer + 1) % step == 0 && !is_in(dense_ids);
    sparse += is_sparse ? 1 : 0;
    // A block of Nemotron-H may be attention alone.
    dense += !is_sparse && (blocks.empty() || is_marked({"mlp", "-"})) ? 1 : 0;
  }
  keys.set(model, "moe_layers", sparse);
  keys.set(model, "dense_layers", dense);
  if (dense > 0)
    keys.copy(model, "dense_intermediate", {"intermediate_size_mlp", "intermediate_size"});
  return layers;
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

}  // namespace

bool is_model_config(const TextFile& file) {
  return boost::iends_with(file.path, ".json") ||
         (file.text.starts_with('{') && boost::contains(file.text, "\"model_type\""));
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
  const Index layers = read_layers(keys, config.model);
  keys.copy(config.model, "vocabulary", {"vocab_size"});
  keys.copy(config.model, "tied_embeddings", {"tie_word_embeddings"});
  if (const Node* experts = config.model.find("experts");
      experts != nullptr && experts->text == "0")
    config.model.take("experts");

  if (std::ranges::count(families, config.family) > 0) {
    read_attention(keys, layers, config);
    return config;
  }
  refuse_unread_keys(keys, config.family);
  config.about_family.push_back(Field(keys.text(), "the family " + quote(config.family))
                                    .remark("is unknown: its experts and layers are read by the "
                                            "usual keys, and its attention is not read"));
  return config;
}

}  // namespace tokenyard
