#include "io/inputs/loads_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/require.h"
#include "core/units.h"
#include "io/csv.h"
#include "io/fields.h"
#include "io/json.h"
#include "sim/scenario.h"

namespace tokenyard {
namespace {

using Json = nlohmann::json;
using Layers = std::vector<RecordedLayer>;

constexpr double max_count = 1e18;

/// -1 for what is no number, quoted or not.
double number_in(const Json& value) {
  try {
    if (value.is_string()) return parse_number(value.get<std::string>());
  } catch (const InputError&) {
    return -1;
  }
  return value.is_number() ? value.get<double>() : -1;
}

void add_step(const Json& step, const std::string& path, Layers& layers) {
  require(step.is_array() && !step.empty() && step[0].is_array(),
          "{} must be a list of layers, each a list of counts", path);
  require(std::ssize(step) <= max_layers && std::ssize(step[0]) <= max_experts,
          "{} has more than {} layers or {} experts", path, max_layers, max_experts);
  if (layers.empty()) {
    for (Index id = 0; id < std::ssize(step); ++id)
      layers.push_back({id, std::vector<double>(step[0].size())});
  }
  require(step.size() == layers.size(), "{} has {} layers, and the first step {}", path,
          step.size(), layers.size());
  for (RecordedLayer& layer : layers) {
    const Json& counts = step[layer.id];
    require(counts.is_array() && counts.size() == layer.counts.size(),
            "{}[{}] must be a list of {} counts, as the first is", path, layer.id,
            layer.counts.size());
    for (std::size_t expert = 0; expert < counts.size(); ++expert) {
      const double count = number_in(counts[expert]);
      require(count >= 0 && count <= max_count, "{}[{}][{}] must be a number from 0 to {}", path,
              layer.id, expert, max_count);
      layer.counts[expert] += count;
    }
  }
}

/// SGLang's, by layer and expert. Steps, if they are a first axis, are summed.
Layers from_json(const std::string& text) {
  const Json json = parse_json(lower_case(text), "the file");
  require(json.contains("logical_count"),
          "there is no logical_count, the key with a list of counts for each layer");
  const Json& counts = json["logical_count"];
  Layers layers;
  if (!counts.contains(Json::json_pointer("/0/0/0"))) {
    add_step(counts, "logical_count", layers);
    return layers;
  }
  require(counts.is_array(), "logical_count must be a list");
  for (std::size_t step = 0; step < counts.size(); ++step) {
    add_step(counts[step], fmt::format("logical_count[{}]", step), layers);
  }
  return layers;
}

/// A row for each expert of a layer with its count, or for each token with its experts.
Layers from_csv(const TextFile& file) {
  CsvReader csv(file.text, file.path, "layer_id");
  const Node& headings = csv.headings();
  std::vector<std::string> slots;
  while (headings.find(fmt::format("expert_{}", slots.size())) != nullptr) {
    slots.push_back(fmt::format("expert_{}", slots.size()));
  }
  const bool has_counts =
      headings.find("expert_id") != nullptr && headings.find("count") != nullptr;
  if (headings.find("layer_id") == nullptr || has_counts == !slots.empty()) {
    throw InputError(headings.place,
                     "loads have the columns layer_id, expert_id and count, and a trace layer_id, "
                     "expert_0, expert_1 and so on");
  }
  std::map<Index, RecordedLayer> by_id;
  std::size_t experts = 0;
  while (Node* cells = csv.next()) {
    if (csv.has_decimal_commas() && cells->find("count") != nullptr)
      respell_decimal_comma(cells->child("count", {}));
    const Row row(*cells);
    const Index id = row["layer_id"].integer(0, max_layers - 1);
    RecordedLayer& layer =
        by_id.try_emplace(id, RecordedLayer{id, {}, {}, std::ssize(slots)}).first->second;
    const auto count = [&](const Field& cell, double picks) {
      const Index expert = cell.integer(0, max_experts - 1);
      experts = std::max<std::size_t>(experts, expert + 1);
      layer.counts.resize(experts);
      layer.counts[expert] += picks;
      return expert;
    };
    // Rows of one expert add up, so the files of all ranks can be joined.
    if (has_counts) count(row["expert_id"], row["count"].number(0, max_count));
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      const Index expert = count(row[slots[slot]], 1);
      if (std::ranges::count(std::span(layer.ids).last(slot), expert) > 0) {
        row[slots[slot]].refuse(fmt::format("is {}, which this token has picked already", expert));
      }
      layer.ids.push_back(expert);
    }
  }
  Layers layers;
  for (auto& [id, layer] : by_id) {
    layer.counts.resize(experts);
    layers.push_back(std::move(layer));
  }
  return layers;
}

}  // namespace

LoadsFile read_loads(const TextFile& file) {
  const bool is_json = file.text.find_first_not_of(" \t\r\n") == file.text.find_first_of("{[");
  LoadsFile read{
      is_json ? at_place({file.path}, [&] { return from_json(file.text); }) : from_csv(file),
      !is_json};
  if (std::ranges::all_of(read.layers,
                          [](const RecordedLayer& layer) { return layer.total() == 0; })) {
    throw InputError({file.path}, "no expert has any load");
  }
  return read;
}

}  // namespace tokenyard
