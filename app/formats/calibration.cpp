#include "app/formats/calibration.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "app/files/presets.h"
#include "app/files/source.h"
#include "sim/config/training.h"

namespace tokenyard::app {
namespace {

using Unit = sim::ConstantKind::Unit;

/// As it stands, without its base.
Node common_file(std::string_view name) {
  const Preset preset = find_named(presets_in("topologies/common"), name, "file");
  return parse_document(std::string(preset.text), fmt::format("topologies/common/{}.yaml", name),
                        "");
}

const Node& mapping_of(const Field& field) {
  if (field.node().text || field.node().is_list) field.refuse("must hold keys and values");
  return field.node();
}

std::vector<Keyed<const Node*>> values_in(const Field& field) {
  return leaves_of(mapping_of(field));
}

/// The name of each constant, and that of the shared one if it is an engine's.
Named<std::string> constant_names() {
  const Node defaults = common_file("defaults");
  const Field root(defaults, "");
  Named<std::string> names;
  for (const auto& [name, place, node] : values_in(root["calibration"]["constants"]["all"])) {
    names[name];
    const auto covers = [&key = name](const Node::Entry& entry) {
      return (key + ".").starts_with("kernels." + entry.value.text.value_or("") + ".");
    };
    for (const auto& [list, owners] : {std::pair{"by_engine", names_in(sim::engines)},
                                       {"by_framework", names_in(sim::frameworks)}}) {
      if (std::ranges::none_of(root[list].node().entries, covers)) continue;
      for (const std::string_view owner : owners)
        names[std::string(name).insert(name.rfind('.'), fmt::format(".{}", owner))] = name;
    }
  }
  return names;
}

/// The defaults say which constants there are.
const sim::Constants& all_constants() {
  static const Named<std::string> names = constant_names();
  static const sim::Constants all = [] {
    sim::Constants constants;
    for (const auto& entry : names)
      constants.push_back({entry.first, &sim::constant_kind(entry.first)});
    for (sim::Constant& constant : constants)
      constant.shared = find_constant(constants, required(names, constant.name));
    return constants;
  }();
  return all;
}

sim::ConstantId id_of(const Keyed<const Node*>& entry) {
  if (const auto id = find_constant(all_constants(), entry.key)) return *id;
  std::vector<std::string_view> names;
  for (const sim::Constant& constant : all_constants()) names.emplace_back(constant.name);
  throw InputError(entry.place, unknown_name("constant", entry.key, names));
}

std::string value_text(double value, Unit unit) {
  if (unit == Unit::seconds) return fmt::format("{:.4g} us", value * 1e6);
  if (unit == Unit::bytes_per_second) return fmt::format("{:.4g} GB/s", value / 1e9);
  return fmt::format("{:.4g}", value);
}

std::set<std::string> read_words(const Field& field) {
  if (!field.node().is_list) field.refuse("must be a list");
  std::set<std::string> words;
  for (const Node::Entry& entry : field.node().entries)
    words.insert(printable(Field(entry.value, "a name").text()));
  return words;
}

sim::Coverage read_coverage(const Field& field) {
  field.allow_keys({"rows", "error", "spans", "seen"});
  sim::Coverage coverage{field["rows"].integer(0, sim::max_seed), field["error"].number(0, 1e9)};
  for (const auto& [label, place, node] : values_in(field["spans"])) {
    if (!node->is_list || node->entries.size() != 2)
      Field(*node, label).refuse("must be [least, most]");
    const auto end = [&, node = node, label = label](std::size_t i) {
      return Field(node->entries[i].value, label).number(0, 1e18);
    };
    coverage.numeric[label] = {end(0), end(1)};
  }
  for (const auto& [label, place, node] : values_in(field["seen"]))
    coverage.categorical[label] = read_words({*node, label});
  return coverage;
}

void check_scope(const Node::Entry& scope) {
  std::vector<std::string_view> valid = {"all"};
  valid.insert(valid.end(), sim::nic_kinds.begin(), sim::nic_kinds.end());
  valid.insert(valid.end(), sim::generations.begin(), sim::generations.end());
  if (std::ranges::count(valid, scope.key.substr(0, scope.key.find('/'))) > 0) return;
  throw InputError(scope.place, unknown_name("scope", scope.key, valid));
}

void read_scopes(const Field& scopes, sim::Calibration& calibration) {
  // A value for all hardware takes the place of the narrower ones that lay under it, and of the
  // engines'.
  if (const auto all = scopes.find("all")) {
    std::set<sim::ConstantId> given;
    for (const auto& entry : values_in(*all)) given.insert(id_of(entry));
    const auto is_replaced = [&](const auto& value) {
      const sim::ConstantId id = find_constant(all_constants(), value.first).value_or(0);
      return given.contains(id) || given.contains(all_constants()[id].shared.value_or(id));
    };
    for (auto& scope : calibration.constants) std::erase_if(scope.second, is_replaced);
  }
  for (const Node::Entry& scope : mapping_of(scopes).entries) {
    check_scope(scope);
    for (const auto& entry : values_in(scopes[scope.key])) {
      calibration.constants[scope.key][entry.key] =
          Field(*entry.value, entry.key).value(constant_value(*all_constants()[id_of(entry)].kind));
    }
  }
}

sim::Calibration laid_over(sim::Calibration calibration, const Field& field) {
  field.allow_keys({"constants", "evidence", "unmeasured_error", "sources"});
  if (const auto scopes = field.find("constants")) read_scopes(*scopes, calibration);
  if (const auto coverage = field.find("evidence")) {
    for (const Node::Entry& subject : mapping_of(*coverage).entries) {
      calibration.coverage[subject.key] = read_coverage((*coverage)[subject.key]);
    }
  }
  if (const auto error = field.find("unmeasured_error"))
    calibration.unmeasured_error = error->number(0, 1e9);
  if (const auto sources = field.find("sources")) calibration.sources = read_words(*sources);
  return calibration;
}

std::shared_ptr<const sim::Calibration> shipped_calibration() {
  static const auto shipped = std::make_shared<const sim::Calibration>(
      laid_over(default_calibration(), Field(common_file("calibration"), "")["calibration"]));
  return shipped;
}

void emit(YAML::Emitter& out, const std::set<std::string>& words) {
  out << YAML::Flow << YAML::BeginSeq;
  for (const std::string& word : words) out << word;
  out << YAML::EndSeq;
}

void emit(YAML::Emitter& out, const sim::Coverage& coverage) {
  out << YAML::BeginMap << "rows" << coverage.rows << "error"
      << fmt::format("{:.3f}", coverage.error);
  out << "spans" << YAML::Flow << YAML::BeginMap;
  for (const auto& [label, span] : coverage.numeric) {
    out << label << YAML::BeginSeq << fmt::to_string(span.first) << fmt::to_string(span.second)
        << YAML::EndSeq;
  }
  out << YAML::EndMap << "seen" << YAML::Flow << YAML::BeginMap;
  for (const auto& [label, words] : coverage.categorical) emit(out << label, words);
  out << YAML::EndMap << YAML::EndMap;
}

}  // namespace

const sim::Calibration& default_calibration() {
  static const sim::Calibration defaults =
      laid_over({}, Field(common_file("defaults"), "")["calibration"]);
  return defaults;
}

void read_constants(const Field& root, sim::Topology& topology) {
  topology.constants = all_constants();
  const auto state = [&](sim::Constant& constant, const Field& field) {
    constant.value = field.value(constant_value(*constant.kind));
    constant.is_stated = true;
  };
  for (const auto& entry : values_in(root)) {
    const bool is_constant =
        entry.key.starts_with("kernels") || find_constant(all_constants(), entry.key);
    if (is_constant)
      state(topology.constants[id_of(entry)], {*entry.value, "topology." + entry.key});
  }
  for (sim::Constant& constant : topology.constants) {
    if (constant.is_stated || !constant.shared) continue;
    constant.value = topology.constants[*constant.shared].value;
    constant.is_stated = topology.constants[*constant.shared].is_stated;
  }
  const auto own = root.find("calibration");
  apply(own ? std::make_shared<const sim::Calibration>(laid_over(*shipped_calibration(), *own))
            : shipped_calibration(),
        topology);
}

std::string calibrated_topology_text(const Base& base, const sim::Calibration& calibration) {
  YAML::Emitter out;
  out << YAML::Comment("Written by tokenyard calibrate.") << YAML::BeginMap;
  out << "version" << format_version << "base" << base.name;
  if (base.nic) {
    out << "nic" << YAML::Flow << YAML::BeginMap << "bandwidth"
        << fmt::format("{:g} Gb/s", base.nic->value * 8 / 1e9) << YAML::EndMap;
  }
  out << "calibration" << YAML::BeginMap;
  emit(out << "sources", calibration.sources);
  out << "unmeasured_error" << fmt::format("{:.3f}", calibration.unmeasured_error);
  out << "constants" << YAML::BeginMap;
  for (const auto& [scope, values] : calibration.constants) {
    out << scope << YAML::BeginMap;
    for (const auto& [name, value] : values) {
      out << name << value_text(value, sim::constant_kind(name).unit);
    }
    out << YAML::EndMap;
  }
  out << YAML::EndMap << "evidence" << YAML::BeginMap;
  for (const auto& [subject, coverage] : calibration.coverage) emit(out << subject, coverage);
  out << YAML::EndMap << YAML::EndMap << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace tokenyard::app
