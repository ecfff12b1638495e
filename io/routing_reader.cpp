#include "io/routing_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "io/fields.h"
#include "io/inputs/file_kind.h"
#include "io/inputs/logits_file.h"
#include "io/output.h"

namespace tokenyard {
namespace {

/// The one that is named, or else that of the median skew over the ranks.
std::shared_ptr<const RecordedLayer> shown_layer(const Field& field, const Scenario& scenario) {
  auto layers = scenario.recording.layers;
  if (const auto named = field.find("layer")) {
    if (auto found = scenario.recording.find(named->integer(0, max_layers))) return found;
    named->refuse(
        fmt::format("is {}, which has no load in the file; those that have are among {} to {}",
                    named->text(), layers.front()->id, layers.back()->id));
  }
  std::ranges::sort(layers, {}, [&](const auto& layer) {
    return std::pair(layer->skew(scenario.expert_group_size()), layer->id);
  });
  return layers[layers.size() / 2];
}

void read_file(const Field& field, Scenario& scenario, LoadFiles& files, Warnings& warnings) {
  RoutingRule& rule = scenario.routing;
  scenario.recording = files.read(field["file"], scenario.model, warnings);
  if (!field.find("kind") && scenario.recording.layers[0]->top_k > 0)
    rule.kind = RoutingKind::trace;
  for (const auto& layer : scenario.recording.layers) {
    rule.recorded = layer;
    at_place(field["file"].place(),
             [&] { validate(rule, scenario.model.experts, scenario.model.top_k); });
  }
  rule.recorded = shown_layer(field, scenario);
}

}  // namespace

Recording LoadFiles::read(const Field& named, const Model& model, Warnings& warnings) {
  const Index experts = model.experts;
  const std::string path = std::filesystem::path(named.node().folder) / named.text();
  const bool has_logits = boost::iends_with(path, ".safetensors");
  const std::tuple key(path, experts, has_logits ? model.top_k : 0);
  const std::scoped_lock lock(mutex_);
  if (!files_.contains(key)) {
    keep_from_outputs(path);
    LoadsFile file = has_logits ? read_logits(path, model.top_k)
                                : read_loads(read_text(path, named.place(), max_input_mebibytes));
    File& kept = files_[key];
    // A few experts at the end may never have been picked. More are the sign of another model.
    const Index listed = std::ssize(file.layers[0].counts);
    if (file.may_lack_experts && listed < experts && 10 * listed >= 9 * experts)
      kept.listed = listed;
    for (RecordedLayer& layer : file.layers) {
      if (kept.listed > 0) layer.counts.resize(experts);
      if (layer.total() > 0)
        kept.recording.layers.push_back(std::make_shared<RecordedLayer>(std::move(layer)));
    }
  }
  const File& file = files_.at(key);
  if (file.listed > 0) {
    warnings.push_back(named.remark(fmt::format(
        "lists {} of the model's {} experts; the others get no load", file.listed, experts)));
  }
  return {named.text(), file.recording.layers};
}

void read_fitted_loads(const Field& named, Scenario& scenario, LoadFiles& files,
                       Warnings& warnings) {
  if (!scenario.routing.recorded)
    named.refuse("needs a file in workload.routing too, on which the placement is judged");
  const Index experts = scenario.model.experts;
  scenario.fitted_on = files.read(named, scenario.model, warnings);
  for (const auto& judged : scenario.recording.layers) {
    const auto layer = scenario.fitted_on.find(judged->id);
    if (!layer) {
      named.refuse(fmt::format("has no load in layer {}, which {} has", judged->id,
                               quote(scenario.recording.name)));
    }
    if (std::ssize(layer->counts) != experts)
      named.refuse(fmt::format("has {} experts, and the model {}", layer->counts.size(), experts));
  }
}

void read_routing(const Node& node, Scenario& scenario, LoadFiles& files, Warnings& warnings) {
  const Model& model = scenario.model;
  const Node whole = in_full(
      node, node.text.value_or("").find_first_of("./") == std::string::npos ? "kind" : "file");
  const Field field(whole, "workload.routing");
  field.allow_keys({"kind", "exponent", "groups", "top_groups", "file", "layer"});
  RoutingRule& rule = scenario.routing;
  rule = {.kind = field.find("file") && !field.find("kind")
                      ? RoutingKind::loads
                      : field["kind"].one_of(routing_kinds, "routing").kind,
          .groups = field.integer_or("groups", 1, max_experts, model.groups),
          .top_groups = field.integer_or("top_groups", 1, max_experts, model.top_groups)};
  // The model's count of kept groups says nothing about other groups.
  if (has_groups(rule.kind) && rule.groups != model.groups)
    rule.top_groups = field["top_groups"].integer(1, rule.groups);
  if (const auto exponent = field.find("exponent"))
    rule.exponent = exponent->number(0, max_zipf_exponent);
  if (is_recorded(rule.kind)) read_file(field, scenario, files, warnings);

  for (const auto& [key, is_used] :
       {std::pair{"exponent", is_skewed(rule.kind)}, std::pair{"groups", has_groups(rule.kind)},
        std::pair{"top_groups", has_groups(rule.kind)}, std::pair{"file", is_recorded(rule.kind)},
        std::pair{"layer", is_recorded(rule.kind)}}) {
    if (const auto unused = field.find(key); unused && !is_used) {
      warnings.push_back(
          unused->remark(fmt::format("has no effect on {} routing", name_of(rule.kind))));
    }
  }
  at_place(field.place(), [&] { validate(rule, model.experts, model.top_k); });
}

}  // namespace tokenyard
