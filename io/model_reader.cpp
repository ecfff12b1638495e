#include "io/model_reader.h"

#include <fmt/format.h>

#include "io/inputs/model_config.h"
#include "sim/scenario.h"

namespace tokenyard {
namespace {

Attention read_attention(const Field& field, Attention::Kind kind, const Model& model) {
  using enum Attention::Kind;
  std::vector<std::string_view> keys = {"layers", "heads", "head_dim", "value_dim"};
  if (kind != linear) keys.emplace_back("output_gate");
  if (kind != mla) keys.emplace_back("kv_heads");
  if (kind == sliding) keys.emplace_back("window");
  if (kind == mla) keys.insert(keys.end(), {"query_rank", "kv_rank", "rope_dim"});
  field.allow_keys(keys);
  Attention read{
      .kind = kind,
      .layers = field.integer_or("layers", 1, max_layers, model.moe_layers + model.dense_layers),
      .heads = field["heads"].integer(1, max_heads),
      .query_rank = field.integer_or("query_rank", 0, max_model_width, 0),
      .rope_dim = field.integer_or("rope_dim", 0, max_head_dim, 0)};
  read.kv_heads = field.integer_or("kv_heads", 1, read.heads, read.heads);
  read.head_dim = field.integer_or("head_dim", 1, max_head_dim, divide_up(model.width, read.heads));
  read.value_dim = field.integer_or("value_dim", 1, max_head_dim, read.head_dim);
  if (const auto gate = field.find("output_gate")) read.output_gate = gate->boolean();
  if (kind == sliding) read.window = field["window"].integer(1, max_context);
  if (kind == mla) read.kv_rank = field["kv_rank"].integer(1, max_model_width);
  return read;
}

/// What only a whole step needs.
void read_layers(const Field& root, Model& model) {
  model.width = root["hidden"].integer(1, max_model_width);
  model.moe_layers = root.integer_or("moe_layers", 1, max_layers, 0);
  model.dense_layers = root.integer_or("dense_layers", 0, max_layers, 0);
  if (model.dense_layers > 0)
    model.dense_intermediate = root["dense_intermediate"].integer(1, max_model_width);
  model.shared_experts = root.integer_or("shared_experts", 0, max_top_k, 0);
  model.shared_intermediate =
      root.integer_or("shared_intermediate", 1, max_model_width, model.expert_intermediate);
  model.vocabulary = root.integer_or("vocabulary", 1, max_vocabulary, 0);
  if (const auto tied = root.find("tied_embeddings")) model.tied_embeddings = tied->boolean();
  model.format = read_format(root, "dtype");
  const auto attention = root.find("attention");
  if (!attention) return;
  attention->allow_keys({attention_kinds.begin(), attention_kinds.end()});
  for (std::size_t kind = 0; kind < attention_kinds.size(); ++kind) {
    if (const auto field = attention->find(attention_kinds.at(kind))) {
      model.attention.push_back(read_attention(*field, static_cast<Attention::Kind>(kind), model));
    }
  }
}

}  // namespace

RowFormat read_format(const Field& parent, std::string_view key) {
  const auto field = parent.find(key);
  return field ? field->one_of(row_formats, "dtype") : wide;
}

Model read_model(const Node& node, bool for_a_step, Warnings& warnings) {
  ModelConfig config;
  const auto convert = [&](const std::vector<TextFile>& files,
                           const std::vector<Node>& /*names*/) -> std::optional<Node> {
    if (!is_model_config(files[0])) return std::nullopt;
    config = read_model_config(files[0]);
    if (config.model.find("experts") != nullptr) return config.model;
    throw InputError(config.model.place,
                     "this model has no routed experts: it is dense, or gives their count under "
                     "none of n_routed_experts, num_experts, num_local_experts, moe_num_experts");
  };
  const Node document = resolve(node, {"model", "scenarios/models", "config.json", convert});
  const Field root(document, "model");
  root.allow_keys({"version",
                   "base",
                   "hidden",
                   "latent",
                   "experts",
                   "top_k",
                   "expert_intermediate",
                   "expert_dtype",
                   "gated",
                   "groups",
                   "top_groups",
                   "moe_layers",
                   "dense_layers",
                   "dense_intermediate",
                   "shared_experts",
                   "shared_intermediate",
                   "vocabulary",
                   "tied_embeddings",
                   "dtype",
                   "attention"});
  Model model{.name = display_name(node),
              .hidden = root[root.find("latent") ? "latent" : "hidden"].integer(1, max_model_width),
              .experts = root["experts"].integer(1, max_experts),
              .top_k = root["top_k"].integer(1, max_top_k),
              .expert_intermediate = root["expert_intermediate"].integer(1, max_model_width),
              .expert_format = read_format(root, "expert_dtype"),
              .groups = root.integer_or("groups", 1, max_experts, 1)};
  model.top_groups = root.integer_or("top_groups", 1, model.groups, model.groups);
  if (const auto gated = root.find("gated")) model.gated = gated->boolean();
  at_place(root["top_k"].place(), [&] { validate(RoutingRule{}, model.experts, model.top_k); });
  read_layers(root, model);

  const auto warn = [&](const Warnings& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  warn(config.about_family);
  if (!root.find("expert_dtype")) warn(config.about_dtype);
  if (for_a_step) warn(config.about_attention);
  return model;
}

}  // namespace tokenyard
