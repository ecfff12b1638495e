#include "io/inspection.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <filesystem>

#include "io/capture_file.h"
#include "io/inputs/facts.h"
#include "io/inputs/file_kind.h"
#include "io/inputs/logits_file.h"
#include "io/inputs/model_config.h"
#include "io/measurement_reader.h"
#include "io/model_reader.h"
#include "io/scenario_reader.h"
#include "io/topology_reader.h"
#include "io/tuned_config.h"

namespace tokenyard {
namespace {

Json unless_zero(Index count) { return count > 0 ? Json(count) : Json(); }

Json facts_of(const Model& model, const Warnings& warnings) {
  Json facts = {{"kind", "model"},
                {"hidden", model.width},
                {"experts", model.experts},
                {"top_k", model.top_k},
                {"expert_intermediate", model.expert_intermediate},
                {"shared_experts", model.shared_experts},
                {"moe_layers", model.experts > 0 ? unless_zero(model.moe_layers) : Json(0)},
                {"groups", model.groups},
                {"top_groups", model.top_groups},
                {"warnings", warnings}};
  if (model.experts == 0) return facts;
  if (model.hidden != model.width) facts["latent"] = model.hidden;
  if (model.shared_experts > 0) facts["shared_intermediate"] = model.shared_intermediate;
  facts["dense_layers"] = model.dense_layers;
  if (model.dense_layers > 0) facts["dense_intermediate"] = model.dense_intermediate;
  facts.update({{"gated", model.gated},
                {"expert_dtype", model.expert_format.name},
                {"dtype", model.format.name},
                {"vocabulary", unless_zero(model.vocabulary)},
                {"attention", Json()}});
  for (const Attention& kind : model.attention) {
    facts["attention"].push_back(
        {{"kind", attention_kinds.at(static_cast<std::size_t>(kind.kind))},
         {"layers", kind.layers},
         {"heads", kind.heads},
         {"kv_heads", kind.kind == Attention::Kind::mla ? Json() : Json(kind.kv_heads)},
         {"head_dim", kind.head_dim},
         {"value_dim", kind.value_dim},
         {"window", unless_zero(kind.window)},
         {"query_rank", unless_zero(kind.query_rank)},
         {"kv_rank", unless_zero(kind.kv_rank)},
         {"rope_dim", unless_zero(kind.rope_dim)}});
  }
  facts["not_said"] = Warnings{"how its tokens spread over the experts"};
  return facts;
}

Json facts_of_model(const Node& name) {
  Warnings warnings;
  const Model model = read_model(name, true, warnings);
  return facts_of(model, warnings);
}

Json facts_of_config(const TextFile& file) {
  const ModelConfig config = read_model_config(file);
  if (config.model.find("experts") != nullptr)
    return facts_of_model({{"tokenyard"}, "", file.path});
  const Model dense{.name = "",
                    .hidden = Field(config.model, "model")["hidden"].integer(1, max_model_width),
                    .groups = 0,
                    .top_groups = 0};
  return facts_of(dense,
                  {printable(file.path) +
                   ": this model is dense. It has no routed experts, so no scenario can use it"});
}

Json facts_of_topology(const Node& name) {
  const Topology topology = read_topology(name);
  Json facts = {
      {"kind", "topology"},
      {"gpu", topology.gpu.name},
      {"gpus_per_node", topology.gpus_per_node},
      {"memory_bytes", topology.gpu.memory ? whole_if_it_is(topology.gpu.memory->value) : Json()},
      {"warnings", topology.assumptions}};
  if (const std::optional<Nvlink>& nvlink = topology.nvlink) {
    facts.update(
        {{"nvlink_gbyte_s", nvlink->bandwidth.value / 1e9}, {"nvlink_domain", nvlink->domain}});
  }
  if (const std::optional<Nic>& nic = topology.nic) {
    facts.update({{"nics", nic->per_node},
                  {"nic_kind", nic->kind},
                  {"nic_gbit", nic->bandwidth.value * 8 / 1e9},
                  {"nodes_per_leaf", topology.network.nodes_per_leaf},
                  {"oversubscription", topology.network.oversubscription}});
  }
  return facts;
}

Json facts_of_scenario(const Node& name) {
  Warnings warnings;
  Asked asked(name);
  // Code that it names is neither loaded nor run.
  asked.code = {
      [](auto&&...) { return StartGate(); }, [](auto&&...) { return PlaceExperts(); }, {}, true};
  const Scenario scenario = read_scenario(asked, {}, warnings);
  std::ranges::copy(scenario.cluster.topology.assumptions, std::back_inserter(warnings));
  return {{"kind", "scenario"},
          {"model", scenario.model.name},
          {"topology", scenario.cluster.topology.name},
          {"nodes", scenario.cluster.nodes},
          {"ranks", scenario.cluster.ranks()},
          {"tokens_per_rank", scenario.tokens_per_rank},
          {"routing", name_of(scenario.routing.kind)},
          {"gate", scenario.gate.name},
          {"placement", scenario.placement_name()},
          {"protocol", scenario.protocol},
          {"step", scenario.step ? name_of(scenario.step->kind) : "none"},
          {"warnings", warnings}};
}

Json facts_of_logits(const std::string& path) {
  const LoadsFile file = read_logits(path, 1);
  const RecordedLayer& first = file.layers[0];
  return {{"kind", "logits"},
          {"layers", file.layers.size()},
          {"experts", first.counts.size()},
          {"tokens", first.scores.size() / first.counts.size()},
          {"not_said", Warnings{"which model it is of", "which rank had which token"}}};
}

Json facts_of_table(const std::string& path) {
  std::set<std::string> warnings;
  const std::vector<Measurement> rows = read_measurements({path}, std::nullopt, warnings);
  return {{"kind", "measurements"},
          {"table", name_of(rows[0].table)},
          {"rows", rows.size()},
          {"timed_rows", std::ranges::count_if(
                             rows, [](const Measurement& row) { return row.time.has_value(); })},
          {"warnings", warnings}};
}

struct OwnKind {
  std::string_view preset_folder;
  std::vector<std::string_view> keys;  ///< That no other kind has.
  Json (*facts)(const Node& name);
};

const std::vector<OwnKind>& own_kinds() {
  static const std::vector<OwnKind> kinds = {
      {"scenarios",
       {"model", "cluster", "workload", "exchange", "step", "search"},
       facts_of_scenario},
      {"scenarios/models", {"hidden", "experts", "top_k", "expert_dtype"}, facts_of_model},
      {"topologies",
       {"gpu", "gpus_per_node", "nvlink", "nic", "network", "calibration"},
       facts_of_topology}};
  return kinds;
}

Json facts_of_yaml(const TextFile& file) {
  if (is_model_config(file)) return facts_of_config(file);
  if (!boost::iends_with(file.path, ".yaml") && !boost::iends_with(file.path, ".yml"))
    refuse_unknown(file);
  const Node document = parse_mapping(file);
  const Node* base = document.find("base");
  const auto is_here = [&](std::string_view key) { return document.find(key) != nullptr; };
  for (const OwnKind& kind : own_kinds()) {
    if (std::ranges::any_of(kind.keys, is_here) ||
        (base != nullptr && is_preset(kind.preset_folder, base->text.value_or("")))) {
      return kind.facts({{"tokenyard"}, "", file.path});
    }
  }
  refuse_unknown(file);
}

Json facts_of(const std::string& name) {
  for (const OwnKind& kind : own_kinds()) {
    if (is_preset(kind.preset_folder, name)) return kind.facts({{"tokenyard"}, "", name});
  }
  if (boost::iends_with(name, ".safetensors")) {
    if (holds_logits(name)) return facts_of_logits(name);
    const Capture capture = read_capture({name});
    return {{"kind", "capture"},
            {"operation", capture.operation},
            {"ranks", capture.ranks.size()},
            {"source", capture.source}};
  }
  std::error_code ignored;
  const std::filesystem::path config = std::filesystem::path(name) / "config.json";
  const TextFile file = read_text(std::filesystem::exists(config, ignored) ? config.string() : name,
                                  {"tokenyard"}, max_input_mebibytes);
  const FileKind kind = kind_of(file);
  if (describes_a_cluster(kind) || kind == FileKind::tuned_config) check_document_size(file);
  switch (kind) {
    case FileKind::loads:
      return facts_of_loads(read_loads(file));
    case FileKind::nccl_xml:
      return facts_of_nccl_xml(file);
    case FileKind::slurm:
      return facts_of_slurm(file);
    case FileKind::nccl_log:
      return facts_of_nccl_log(file);
    case FileKind::deepep_log:
      return facts_of_deepep_log(file);
    case FileKind::gpu_matrix:
      return facts_of_gpu_matrix(file);
    case FileKind::measurements:
      return facts_of_table(name);
    case FileKind::tuned_config:
      return {{"kind", "tuned-config"},
              {"profiles", parse_tuned_config(file.text, name).profiles.size()}};
    case FileKind::other:
      break;
  }
  return facts_of_yaml(file);
}

std::string cell_text(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  return value.is_null() ? "-" : value.dump();
}

/// Without the columns in which nothing is said.
std::string table_text(const Json& rows) {
  Cells table(rows.size() + 1);
  for (const auto& column : rows[0].items()) {
    std::vector<std::string> cells = {column.key()};
    for (const Json& row : rows) cells.push_back(cell_text(row[column.key()]));
    if (std::ranges::count(cells, "-") == std::ssize(rows)) continue;
    for (std::size_t i = 0; i < cells.size(); ++i) table[i].push_back(cells[i]);
  }
  return columns_text(table);
}

}  // namespace

Json inspect(const std::string& name) {
  Json facts = facts_of(name);
  for (const char* list : {"not_said", "warnings"}) {
    Json own = facts.value(list, Json::array());
    facts.erase(list);
    facts[list] = std::move(own);
  }
  return facts;
}

std::string inspection_text(const Json& facts) {
  std::string text;
  for (const auto& [key, value] : facts.items()) {
    if (!value.is_array()) {
      text += fmt::format("{:20} {}\n", key, value.is_null() ? "not said" : cell_text(value));
    } else if (!value.empty() && value[0].is_object()) {
      text += key + "\n" + table_text(value);
    }
  }
  const Warnings not_said = facts["not_said"];
  return not_said.empty()
             ? text
             : fmt::format("{}{:20} {}\n", text, "does not say", boost::join(not_said, "; "));
}

}  // namespace tokenyard
