#include "app/formats/measurements.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <filesystem>

#include "app/files/csv.h"
#include "app/files/fields.h"
#include "app/formats/scenario.h"
#include "app/importers/importer.h"
#include "sim/ops/exchange/protocol.h"

namespace tokenyard::app {
namespace {

using Table = sim::Measurement::Table;

constexpr std::size_t max_rows = 20'000;
constexpr Index max_tokens = 1 << 20;

bool is_shipped(std::string_view name) { return is_preset("topologies", name); }

std::string nic_kind(const sim::Topology& topology) {
  return topology.nic ? topology.nic->kind : "";
}

/// Reads each topology once.
class Systems {
 public:
  Systems(const std::optional<sim::Topology>& own, InputFiles& inputs,
          std::set<std::string>& warnings)
      : own_(own), inputs_(inputs), warnings_(warnings) {}

  const sim::Topology& find(Node name, const std::filesystem::path& folder, bool on_efa) {
    const std::string system = name.text.value_or("");
    if (on_efa && is_shipped(system + "-efa")) name.text = system + "-efa";
    if (system.find_first_of("./") != std::string::npos) name.text = folder / system;
    const auto [entry, is_new] = known_.try_emplace(name.text.value_or(""));
    if (is_new) entry->second = own_ ? beside(*own_, name) : read_topology(name, inputs_);
    return entry->second;
  }

 private:
  sim::Topology beside(const sim::Topology& own, const Node& name) {
    const std::string system = name.text.value_or("");
    if (system == own.gpu.name) return own;
    if (!is_shipped(system)) {
      warnings_.insert(
          fmt::format("{} is no preset, so its rows run on --topology", quote(system)));
      return own;
    }
    sim::Topology preset = read_topology(name, inputs_);
    if (preset.gpu.name == own.gpu.name && nic_kind(preset) == nic_kind(own)) return own;
    warnings_.insert(fmt::format(
        "the rows of {} run on that preset, with only the calibration of --topology", system));
    apply(own.calibration, preset);
    return preset;
  }

  const std::optional<sim::Topology>& own_;
  InputFiles& inputs_;
  std::set<std::string>& warnings_;
  Named<sim::Topology> known_;
};

sim::Cluster cluster_in(const Row& row, sim::Topology topology) {
  const Index ranks = row["ranks"].integer(1, sim::max_ranks);
  Index per_node = std::min(ranks, topology.gpus_per_node);
  while (ranks % per_node != 0) --per_node;
  if (const auto gpus = row.find("gpus_per_node"))
    per_node = gpus->integer(1, topology.gpus_per_node);
  const auto given = row.find("nodes");
  const Index nodes = given ? given->integer(1, sim::max_ranks) : ranks / per_node;
  if (!row.find("gpus_per_node") && ranks % nodes == 0)
    per_node = std::min(ranks / nodes, topology.gpus_per_node);
  if (nodes * per_node != ranks) {
    row["ranks"].refuse(fmt::format("is {}, but {} of {} make {}", ranks, counted(nodes, "node"),
                                    counted(per_node, "GPU"), nodes * per_node));
  }
  if (const auto speed = row.find("nic_gbps"); speed && topology.nic) {
    const double per_gpu = speed->number(0, 1e5) * 1e9 / 8;
    if (per_gpu > 0) topology.nic->bandwidth = {per_gpu * real(topology.gpus_per_nic())};
  }
  sim::Cluster cluster{std::move(topology), nodes, per_node};
  at_place(row["ranks"].place(), [&] { validate(cluster); });
  return cluster;
}

/// "uniform", "power-law:1.9" or "group-limited:4/8".
reference::RoutingRule routing_in(const Field& field, const sim::Model& model) {
  std::vector<std::string> words;
  boost::split(words, field.text(), boost::is_any_of(":/"));
  const auto word = [&](std::size_t i) { return Node{field.place(), "", words[i]}; };
  reference::RoutingRule rule{
      Field(word(0), "routing")
          .enumerator<reference::RoutingKind>(reference::routing_kinds, "routing")};
  const bool has_groups = rule.kind == reference::RoutingKind::group_limited;
  if (is_recorded(rule.kind) || words.size() != (has_groups ? 3 : is_skewed(rule.kind) ? 2 : 1)) {
    field.refuse(
        "must be like uniform, balanced, zipf:1, power-law:1.9 or group-limited:4/8, not " +
        quote(field.text()));
  }
  if (words.size() == 2)
    rule.exponent = Field(word(1), "the exponent").number(0, reference::max_zipf_exponent);
  if (has_groups) {
    rule.top_groups = Field(word(1), "the count of kept groups").integer(1, sim::max_experts);
    rule.groups = Field(word(2), "the count of groups").integer(1, sim::max_experts);
  }
  at_place(field.place(), [&] { validate(rule, model.experts, model.top_k); });
  return rule;
}

void read_shape(const Row& row, sim::Scenario& scenario) {
  scenario.model = {.name = "",
                    .moe_latent_size = row["hidden"].integer(1, sim::max_model_width),
                    .experts = row["experts"].integer(1, sim::max_experts),
                    .top_k = row["top_k"].integer(1, sim::max_top_k),
                    .expert_intermediate = 1};
  scenario.workload.tokens_per_rank = row["tokens_per_rank"].integer(1, max_tokens);
  scenario.workload.routing = routing_in(row["routing"], scenario.model);
}

void read_exchange_row(const Row& row, sim::Measurement& read) {
  sim::Scenario& scenario = read.scenario;
  read_shape(row, scenario);
  scenario.exchange.protocol = read_protocol(row["protocol"], nullptr);
  const sim::Protocol protocol = protocol_of(scenario.exchange);
  read.part = row["phase"].choice<sim::LayerPart>({{"dispatch", sim::LayerPart::dispatch},
                                                   {"combine", sim::LayerPart::combine},
                                                   {"prepare", sim::LayerPart::prepare},
                                                   {"round_trip", sim::LayerPart::round_trip}},
                                                  "phase");
  if (read.part != sim::LayerPart::prepare) {
    (read.part == sim::LayerPart::combine ? scenario.exchange.combine_format
                                          : scenario.exchange.dispatch_format) =
        row["dtype"].one_of(sim::quant_formats, "dtype");
  } else if (protocol.prepare == nullptr) {
    row["phase"].refuse(fmt::format("is prepare, which {} does not have", protocol.name));
  }
  scenario.exchange.sms = protocol.benchmark_sms;
  if (const auto sms = row.find("sms")) scenario.exchange.sms = sms->integer(1, sim::max_sms);
  read.features = features_of(sim::ExchangeCall(scenario), read.part);
}

void read_experts_row(const Row& row, sim::Measurement& read) {
  sim::Scenario& scenario = read.scenario;
  read_shape(row, scenario);
  scenario.model.expert_intermediate = row["intermediate"].integer(1, sim::max_model_width);
  const Field dtype = row["dtype"];
  scenario.model.expert_format = dtype.text() == "fp8xfp4"
                                     ? find_named(sim::quant_formats, "mxfp4", "dtype")
                                     : dtype.one_of(sim::quant_formats, "dtype");
  // TensorRT-LLM's operator is handed the tokens of all ranks, as after an all-gather.
  scenario.exchange.protocol =
      row["kernel"].choice<const char*>({{"deepgemm-masked", "deepep-low-latency"},
                                         {"deepgemm-contiguous", "deepep-normal"},
                                         {"trtllm-cutlass", "allgather-reducescatter"},
                                         {"trtllm-deepgemm", "allgather-reducescatter"},
                                         {"mega-moe", "mega-moe"}},
                                        "kernel");
  if (scenario.exchange.protocol == "mega-moe") {
    scenario.exchange.dispatch_format = find_named(sim::quant_formats, "mxfp8", "dtype");
  } else {
    scenario.exchange.expert_kernel = row["kernel"].text();
    read.part = sim::LayerPart::experts;
  }
  read.features = features_of(sim::ExchangeCall(scenario), read.part);
}

void read_collective_row(const Row& row, sim::Measurement& read) {
  const sim::CollectiveLibrary library =
      row["library"].one_of(sim::collective_libraries(), "library");
  read.collective = {
      std::string(library.name),
      row["collective"].enumerator<sim::Collective::Kind>(sim::collective_kinds, "collective"),
      {real(row["bytes"].integer(1, Index{1} << 44))},
      row.text_or("algorithm", "auto")};
  // Whether the library has the algorithm does not turn on more ranks than these.
  sim::Cluster few = read.scenario.cluster;
  few.nodes =
      std::min(few.nodes, few.needs_network() ? few.domain_size() / few.ranks_per_node * 2 : 4);
  at_place(row.place(), [&] { library.schedules(read.collective, few); });
  read.features = features_of(read.collective, read.scenario.cluster);
}

struct TableKind {
  Table table;
  /// The first tells it from the other kinds.
  std::vector<std::string_view> columns;
  void (*read)(const Row& row, sim::Measurement& read);
};

TableKind kind_of(const Node& headings, bool needs_system = true) {
  const std::vector<TableKind> kinds = {{Table::exchange,
                                         {"protocol", "system", "ranks", "phase", "tokens_per_rank",
                                          "hidden", "experts", "top_k", "routing", "dtype"},
                                         read_exchange_row},
                                        {Table::collectives,
                                         {"collective", "system", "ranks", "library", "bytes"},
                                         read_collective_row},
                                        {Table::experts,
                                         {"kernel", "system", "ranks", "tokens_per_rank", "hidden",
                                          "intermediate", "experts", "top_k", "routing", "dtype"},
                                         read_experts_row}};
  for (const TableKind& kind : kinds) {
    if (headings.find(kind.columns[0]) == nullptr) continue;
    for (const std::string_view column : kind.columns) {
      if (headings.find(column) != nullptr || (column == "system" && !needs_system)) continue;
      throw InputError(headings.place, fmt::format("a table of {} needs the column {}",
                                                   name_of(kind.table), quote(column)));
    }
    return kind;
  }
  throw InputError(headings.place,
                   "the first row has none of the headings protocol, collective and kernel; nor is "
                   "this a log of nccl-tests or DeepEP");
}

std::vector<std::string_view> columns_of(TableKind kind) {
  kind.columns.insert(kind.columns.end(), {"id", "source", "nodes", "gpus_per_node", "nic_gbps",
                                           "sms", "algorithm", "time_us"});
  return kind.columns;
}

bool is_read(const TableKind& kind, std::string_view column) {
  return std::ranges::count(columns_of(kind), column) > 0;
}

/// Names in lower case, and numbers with a decimal point.
void respell(Node::Entry& cell, bool has_decimal_commas) {
  const std::string text = cell.value.text.value_or("");
  const std::string lower = lower_case(text);
  if (cell.key == "id" || cell.key == "source" || (cell.key == "system" && !is_shipped(lower)))
    return;
  cell.value.text = lower;
  if (has_decimal_commas) respell_decimal_comma(cell.value);
}

class Reader {
 public:
  Reader(const LogContext& context, InputFiles& inputs)
      : context_(context), systems_(context.own, inputs, context.warnings) {}

  void read(const TextFile& file) {
    const Importer* importer = importer_for(file, &Importer::times);
    if (importer == nullptr) return read_table(file);
    std::vector<LogRow> logged = importer->times(file, context_);
    if (logged.empty())
      throw InputError(
          {file.path},
          "the log has no row of all_reduce, all_gather, reduce_scatter or alltoall "
          "with a size and a time; if it does not name its collective, give --set collective=NAME");
    if (logged.size() > max_rows)
      throw InputError({file.path}, fmt::format("the limit is {} rows", max_rows));
    for (LogRow& row : logged) {
      const TableKind table = kind_of(row.cells, false);
      add(std::move(row.cells), table, row.series, false).is_one_reading = row.is_one_reading;
    }
  }

  std::vector<sim::Measurement> rows;

 private:
  void read_table(const TextFile& file) {
    CsvReader csv(file.text, file.path, "ranks");
    const TableKind kind = kind_of(csv.headings());
    for (const Node::Entry& heading : csv.headings().entries) {
      // Published tables have these two, on which no prediction depends.
      if (is_read(kind, heading.key) || heading.key == "derived" || heading.key == "dtype")
        continue;
      context_.warnings.insert(
          InputError(heading.place, "the column " + quote(heading.key) + " is not read").what());
    }
    std::vector<Node> all;
    while (const Node* row = csv.next()) {
      if (all.size() == max_rows)
        throw InputError(row->place, fmt::format("the limit is {} rows", max_rows));
      all.push_back(*row);
    }
    if (all.empty()) throw InputError({file.path}, "the table has no rows");
    for (Node& row : all) add(std::move(row), kind, "", csv.has_decimal_commas());
  }

  sim::Measurement& add(Node node, const TableKind& kind, const std::string& series,
                        bool has_decimal_commas) {
    for (const Node::Entry& setting : context_.settings.entries) {
      if (!is_read(kind, setting.key))
        throw InputError(setting.place, unknown_name("column", setting.key, columns_of(kind)));
      // A log has taken these where it does not say them itself.
      if (series.empty() || (setting.key != "dtype" && setting.key != "collective"))
        node.child(setting.key, setting.place) = setting.value;
    }
    std::erase_if(node.entries, [&](const Node::Entry& cell) {
      return !cell.value.text || !is_read(kind, cell.key);
    });
    for (Node::Entry& cell : node.entries) respell(cell, has_decimal_commas);
    const Row row(node);
    const std::filesystem::path path = row.place().source;
    sim::Measurement& read = rows.emplace_back();
    read.table = kind.table;
    read.series = series;
    read.id = row.text_or("id", fmt::format("{}:{}", path.string(), row.place().line));
    read.source = row.text_or("source", path.filename());
    if (const auto time = row.find("time_us")) read.time = Seconds{time->number(1e-3, 1e10) / 1e6};
    if (const std::optional<sim::Topology>& own = context_.own; own && !series.empty()) {
      read.system = own->name;
      read.scenario.cluster = cluster_in(row, *own);
    } else {
      const bool on_efa = row.text_or("protocol", "").find("efa") != std::string::npos;
      read.system = row["system"].text();
      read.scenario.cluster =
          cluster_in(row, systems_.find(row["system"].node(), path.parent_path(), on_efa));
    }
    kind.read(row, read);
    const sim::Cluster& cluster = read.scenario.cluster;
    if (read.part != sim::LayerPart::experts && !row.find("nodes") && !row.find("gpus_per_node") &&
        cluster.nodes > 1 && cluster.ranks_per_node < cluster.topology.gpus_per_node) {
      context_.warnings.insert(
          fmt::format("{} ranks are taken as {} nodes of {}; give nodes to change that",
                      cluster.ranks(), cluster.nodes, counted(cluster.ranks_per_node, "GPU")));
    }
    return read;
  }

  const LogContext& context_;
  Systems systems_;
};

}  // namespace

std::vector<sim::Measurement> read_measurements(const std::vector<std::string>& paths,
                                                const std::optional<sim::Topology>& own,
                                                InputFiles& inputs, std::set<std::string>& warnings,
                                                const std::vector<std::string>& settings) {
  Node columns;
  assign(columns, settings);
  for (Node::Entry& column : columns.entries) {
    Field(column.value, column.key).text();
    respell(column, false);
  }
  const LogContext context{own, columns, warnings};
  Reader reader(context, inputs);
  for (const std::string& path : paths)
    reader.read(inputs.read_text(path, {"tokenyard"}, max_input_mebibytes));
  return std::move(reader.rows);
}

}  // namespace tokenyard::app
