// Other programs' files. Each format is one file of this folder, which defines `NAME::importer()`.
#pragma once

#include <span>

#include "app/files/json.h"
#include "app/files/lines.h"
#include "app/importers/cluster_file.h"
#include "reference/routing/recorded.h"
#include "sim/config/topology.h"

namespace tokenyard::app {

struct LogRow {
  Node cells;          ///< By column.
  std::string series;  ///< The same for the rows that are judged together.
  /// The log leaves the rank count open, and has a row for each likely one.
  bool is_one_reading = false;
};

struct LogContext {
  const std::optional<sim::Topology>& own;
  const Node& settings;  ///< Columns that the user gives. Most win over the log.
  std::set<std::string>& warnings;
};

struct LoadsFile {
  /// By rising id, those without load too. All have as many experts.
  std::vector<reference::RecordedLayer> layers;
  /// A CSV leaves out experts that nobody picked, so its model may have more.
  bool may_lack_experts = false;
};

struct ModelConfig {
  /// In a model's own keys, whose values keep their places. What the file does not answer is left
  /// out, which for a dense model is `experts`.
  Node model;
  std::string family = {};
  Warnings about_family = {};
  Warnings about_dtype = {};  ///< If `expert_dtype` is left out for a quantised model.
  Warnings about_attention = {};
};

/// A file is known by what it holds. Names say little: logs and pastes are called anything.
struct Sniffer {
  const TextFile& file;
  std::string text = lower_case(file.text);
  bool is_json = text[std::min(text.find_first_not_of(" \t\r\n"), text.size())] == '{';

  /// Whether it is a table of times, whose cells may hold anything.
  bool is_table() const;
  bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
  /// Whether a log's line has one of them. Our own files may quote any of the others in a comment.
  bool says(const NameList& marks) const;
};

/// Each function but `sniff` may be unset, and throws InputError.
struct Importer {
  std::string_view title;
  std::string_view signs;  ///< What `sniff` looks for.
  bool (*sniff)(const Sniffer& file);
  /// What `inspect` shows: `kind`, the facts, and `not_said`. A model needs none.
  Json (*describe)(const TextFile& file) = nullptr;
  ClusterFile (*cluster)(const TextFile& file) = nullptr;
  std::vector<LogRow> (*times)(const TextFile& file, const LogContext& context) = nullptr;
  LoadsFile (*loads)(const TextFile& file) = nullptr;
  ModelConfig (*model)(const TextFile& file) = nullptr;
};

std::span<const Importer> importers();

/// The first that knows the file, and that has the member `gives`; or null.
template <class Member>
const Importer* importer_for(const TextFile& file, Member gives) {
  const Sniffer sniffer{file};
  for (const Importer& importer : importers()) {
    if (importer.*gives != nullptr && importer.sniff(sniffer)) return &importer;
  }
  return nullptr;
}

/// Throws InputError, with the signs that each kind is known by.
[[noreturn]] void refuse_unknown(const TextFile& file);

}  // namespace tokenyard::app
