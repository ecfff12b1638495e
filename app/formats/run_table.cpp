#include "app/formats/run_table.h"

#include <filesystem>
#include <ranges>

namespace tokenyard::app {

Node RunContext::finished(Node document, bool is_on_own) const {
  if (topology && is_on_own)
    document.child("cluster", {}).child("topology", {}) = {{"--topology"}, "", topology_name};
  assign(document, settings);
  return document;
}

void RunContext::calibrate(sim::Scenario& read) const {
  if (topology) apply(topology->calibration, read.cluster.topology);
}

void RowScenario::set(std::string_view path, Node value) {
  Node* node = &document;
  for (const auto part : std::views::split(path, '.'))
    node = &node->child({part.begin(), part.end()}, value.place);
  *node = std::move(value);
}

bool RowScenario::copy(std::string_view path, std::string_view column) {
  const std::optional<Field> cell = row_.find(column);
  if (cell) set(path, cell->node());
  return cell.has_value();
}

void for_each_row(const TextFile& file, std::string_view heading,
                  const std::function<void(const Row&)>& visit) {
  CsvReader csv(file.text, file.path, heading);
  Node* cells = csv.next();
  if (cells == nullptr) throw InputError({file.path}, "the table has no rows");
  for (; cells != nullptr; cells = csv.next()) {
    for (Node::Entry& cell : cells->entries) {
      const bool is_a_number = cell.value.text && cell.value.text->find_first_not_of(
                                                      "0123456789.,") == std::string::npos;
      if (csv.has_decimal_commas() && is_a_number && !cell.key.ends_with("_version") &&
          cell.key != "date")
        respell_decimal_comma(cell.value);
    }
    visit(Row(*cells));
  }
}

Node model_in(const Row& row) {
  const std::optional<Field> config = row.find("config");
  const std::optional<Field> name = config ? row.find("model") : row["model"];
  const bool is_known = name && (!config || checkpoint_named(name->node()));
  Node model = (is_known ? *name : row["config"]).node();
  model.folder = std::filesystem::path(row.place().source).parent_path();
  return model;
}

std::optional<double> measured_in(const Row& row, std::string_view column) {
  const std::optional<Field> cell = row.find(column);
  const double value = cell ? cell->number(0, 1e12) : 0;
  return value > 0 ? std::optional(value) : std::nullopt;
}

}  // namespace tokenyard::app
