#include "app/formats/scenario.h"
#include "app/importers/importer.h"
#include "reference/routing/draw.h"

namespace tokenyard::app {

sim::Model read_model(const Node& node, bool for_a_step, InputFiles& inputs, Warnings& warnings) {
  ModelConfig config;
  const auto convert = [&](const std::vector<TextFile>& files,
                           const std::vector<Node>& /*names*/) -> std::optional<Node> {
    const Importer* importer = importer_for(files[0], &Importer::model);
    if (importer == nullptr) return std::nullopt;
    config = importer->model(files[0]);
    if (config.model.find("experts") != nullptr) return config.model;
    throw InputError(config.model.place,
                     "this model has no routed experts: it is dense, or gives their count under "
                     "none of n_routed_experts, num_experts, num_local_experts, moe_num_experts");
  };
  const Node document =
      resolve(node, {"model", "scenarios/models", "config.json", convert}, inputs);
  const Field root(document, "model");
  sim::Model model{display_name(node)};
  root.read(with_base("model", model.keys()));
  at_place(root["top_k"].place(),
           [&] { validate(reference::RoutingRule{}, model.experts, model.top_k); });
  if (model.dense_layers > 0 && model.dense_intermediate == 0)
    root["dense_intermediate"].refuse("must not be 0 beside dense layers");
  if (const auto kinds = root.find("attention")) {
    kinds->allow_keys(names_in(sim::attention_kinds));
    for (std::size_t kind = 0; kind < sim::attention_kinds.size(); ++kind) {
      if (const auto field = kinds->find(sim::attention_kinds.at(kind)))
        field->read(
            model.attention.emplace_back(static_cast<sim::Attention::Kind>(kind)).keys(model));
    }
  }

  const auto warn = [&](const Warnings& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  warn(config.about_family);
  if (!root.find("expert_dtype")) warn(config.about_dtype);
  if (for_a_step) warn(config.about_attention);
  return model;
}

}  // namespace tokenyard::app
