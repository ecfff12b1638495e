#include "io/planning/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <map>

#include "io/csv.h"

namespace tokenyard {
namespace {

using Leaves = std::vector<std::pair<std::string, const Json*>>;

void add_leaves(const Json& object, const std::string& prefix, Leaves& leaves) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object()) {
      add_leaves(value, prefix + key + ".", leaves);
    } else {
      leaves.emplace_back(prefix + key, &value);
    }
  }
}

Leaves leaves_of(const Json& object) {
  Leaves leaves;
  add_leaves(object, "", leaves);
  return leaves;
}

bool is_time(std::string_view name) { return name.ends_with("_us"); }
bool is_size(std::string_view name) { return name.find("bytes") != std::string_view::npos; }

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_object()) return value.value("name", "");
  if (!value.is_array()) return value.is_null() ? "" : value.dump();
  std::vector<std::string> items(value.size());
  std::ranges::transform(value, items.begin(), plain_text);
  return boost::join(items, "; ");
}

}  // namespace

std::optional<Figure> figure_of(const Json& result, const std::string& name) {
  std::vector<std::string> keys;
  boost::split(keys, name, boost::is_any_of("."));
  const Json* value = &result;
  for (const std::string& key : keys) {
    if (!value->contains(key)) return std::nullopt;
    value = &(*value)[key];
  }
  if (!value->is_number()) return std::nullopt;
  // Rates and costs follow from the step's time, and so share its error.
  const Json& section = result[keys[0]];
  const bool is_timed = is_time(name) || name.find("tokens_per_second") != std::string::npos ||
                        name.find("cost_per") != std::string::npos;
  return Figure{*value,
                is_timed && section["time_us"] > 0
                    ? section["high_us"].get<double>() / section["time_us"].get<double>() - 1
                    : 0};
}

void require_figure(const Json& result, const std::string& name, const Location& place) {
  if (figure_of(result, name)) return;
  if ((name.starts_with("step.") || name.starts_with("memory.")) && !result.contains("step"))
    throw InputError(place, quote(name) + " needs a whole step; add one, as in step: decode");
  const Leaves leaves = leaves_of(result);
  std::vector<std::string_view> names;
  for (const auto& [key, value] : leaves) {
    if (key == name && key.ends_with("cost_per_million_tokens"))
      throw InputError(place, quote(name) + " needs step.price_per_gpu_hour");
    if (value->is_number()) names.emplace_back(key);
  }
  throw InputError(place, unknown_name("number of the result", name, names));
}

double read_figure(const std::string& name, const Field& value) {
  if (is_size(name)) return value.quantity(parse_size, "0 GB", "1e6 TB").value;
  if (is_time(name)) return microseconds(value.quantity(parse_time, "0 s", "1e6 s"));
  return value.number(0, 1e18);
}

std::vector<std::string> headline_figures(const Json& result) {
  if (!result.contains("step"))
    return {"layer.time_us", "dispatch.time_us", "experts.time_us", "combine.time_us"};
  std::vector<std::string> names = {"step.time_us", "step.tokens_per_second_per_gpu",
                                    "step.cost_per_million_tokens", "memory.total_bytes"};
  std::erase_if(names, [&](const std::string& name) { return !figure_of(result, name); });
  return names;
}

std::string figure_label(const Json& result, const std::string& name) {
  static const std::map<std::string, std::string> labels = {
      {"step.time_us", "step time"},
      {"step.tokens_per_second_per_gpu", "tokens/s per GPU"},
      {"step.cost_per_million_tokens", "cost per million tokens"},
      {"memory.total_bytes", "memory per GPU"},
      {"layer.time_us", "layer time"},
      {"dispatch.time_us", "dispatch"},
      {"experts.time_us", "experts"},
      {"combine.time_us", "combine"},
      {"tokens_per_rank", "tokens per GPU"},
      {"ranks", "GPUs"}};
  if (name == "step.time_us" && result.contains("step") && result["step"]["kind"] == "decode")
    return "time per token";
  return labels.contains(name) ? labels.at(name) : printable(name);
}

std::string figure_text(const std::string& name, double value) {
  if (is_time(name)) return to_text(Seconds{value * 1e-6});
  if (is_size(name)) return to_text(Bytes{value});
  return value >= 99.5 || value == std::floor(value) ? fmt::format("{:.0f}", value)
                                                     : fmt::format("{:#.3g}", value);
}

std::string range_text(const std::string& name, Figure estimate) {
  return fmt::format("{} to {}", figure_text(name, estimate.value / (1 + estimate.error)),
                     figure_text(name, estimate.value * (1 + estimate.error)));
}

std::string csv_of(const std::vector<Json>& objects) {
  Cells rows(1);
  std::map<std::string, std::size_t> columns;
  for (const Json& object : objects) {
    std::vector<std::string> row;
    for (const auto& [name, value] : leaves_of(object)) {
      const auto [column, is_new] = columns.emplace(name, columns.size());
      if (is_new) rows[0].push_back(csv_cell(name));
      row.resize(columns.size());
      row[column->second] = value->is_number() ? value->dump() : csv_cell(plain_text(*value));
    }
    rows.push_back(std::move(row));
  }
  std::string text;
  for (std::vector<std::string>& row : rows) {
    row.resize(columns.size());
    text += boost::join(row, ",") + "\n";
  }
  return text;
}

}  // namespace tokenyard
