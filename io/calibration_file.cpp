#include "io/calibration_file.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "io/fields.h"
#include "io/presets.h"
#include "io/source.h"

namespace tokenyard {
namespace {

using Unit = Constant::Unit;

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

Unit unit_of(std::string_view name, std::string_view written) {
  if (written.ends_with("/s")) return Unit::bytes_per_second;
  if (written.ends_with('s')) return Unit::seconds;
  return name.ends_with("efficiency") || name.ends_with("share") || name.ends_with("overlap")
             ? Unit::share
             : Unit::factor;
}

/// The defaults say which constants there are, and the unit of each.
const Constants& all_constants() {
  static const Constants all = [] {
    const Node defaults = common_file("defaults");
    Constants constants;
    for (const auto& [name, place, node] :
         values_in(Field(defaults, "")["calibration"]["constants"]["all"])) {
      constants.push_back({name, unit_of(name, node->text.value_or(""))});
    }
    std::ranges::sort(constants, {}, &Constant::name);
    return constants;
  }();
  return all;
}

ConstantId id_of(const Keyed<const Node*>& entry) {
  if (const auto id = find_constant(all_constants(), entry.key)) return *id;
  std::vector<std::string_view> names;
  for (const Constant& constant : all_constants()) names.emplace_back(constant.name);
  throw InputError(entry.place, unknown_name("constant", entry.key, names));
}

/// Wide limits, which only keep every time finite and catch a slipped unit.
double read_value(const Field& field, const Constant& constant) {
  switch (constant.unit) {
    case Unit::seconds:
      return field.quantity(parse_time, "0 s", "1 s").value;
    case Unit::bytes_per_second:
      return field.quantity(parse_bandwidth, "1 kB/s", "1000 PB/s").value;
    case Unit::share:
      return field.number(constant.name.ends_with("overlap") ? 0 : 1e-6, 1);
    case Unit::factor:
      break;
  }
  return field.number(1e-6, 1e9);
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

Evidence read_evidence(const Field& field) {
  field.allow_keys({"rows", "error", "spans", "seen"});
  Evidence evidence{field["rows"].integer(0, max_seed), field["error"].number(0, 1e9)};
  for (const auto& [label, place, node] : values_in(field["spans"])) {
    if (!node->is_list || node->entries.size() != 2)
      Field(*node, label).refuse("must be [least, most]");
    const auto end = [&, node = node, label = label](std::size_t i) {
      return Field(node->entries[i].value, label).number(0, 1e18);
    };
    evidence.numbers[label] = {end(0), end(1)};
  }
  for (const auto& [label, place, node] : values_in(field["seen"]))
    evidence.words[label] = read_words({*node, label});
  return evidence;
}

void check_scope(const Node::Entry& scope) {
  std::vector<std::string_view> valid = {"all"};
  for (const NamedNicKind& kind : nic_kinds) valid.push_back(kind.name);
  for (const NamedGeneration& generation : generations) valid.push_back(generation.name);
  if (std::ranges::count(valid, scope.key.substr(0, scope.key.find('/'))) > 0) return;
  throw InputError(scope.place, unknown_name("scope", scope.key, valid));
}

void read_scopes(const Field& scopes, Calibration& calibration) {
  // A value for all hardware takes the place of the narrower ones that lay under it.
  if (const auto all = scopes.find("all")) {
    for (const auto& entry : values_in(*all)) {
      for (auto& scope : calibration.constants) scope.second.erase(entry.key);
    }
  }
  for (const Node::Entry& scope : mapping_of(scopes).entries) {
    check_scope(scope);
    for (const auto& entry : values_in(scopes[scope.key])) {
      calibration.constants[scope.key][entry.key] =
          read_value({*entry.value, entry.key}, all_constants()[id_of(entry)]);
    }
  }
}

Calibration laid_over(Calibration calibration, const Field& field) {
  field.allow_keys({"constants", "evidence", "unmeasured_error", "sources"});
  if (const auto scopes = field.find("constants")) read_scopes(*scopes, calibration);
  if (const auto evidence = field.find("evidence")) {
    for (const Node::Entry& subject : mapping_of(*evidence).entries) {
      calibration.evidence[subject.key] = read_evidence((*evidence)[subject.key]);
    }
  }
  if (const auto error = field.find("unmeasured_error"))
    calibration.unmeasured_error = error->number(0, 1e9);
  if (const auto sources = field.find("sources")) calibration.sources = read_words(*sources);
  return calibration;
}

std::shared_ptr<const Calibration> shipped_calibration() {
  static const auto shipped = std::make_shared<const Calibration>(
      laid_over(default_calibration(), Field(common_file("calibration"), "")["calibration"]));
  return shipped;
}

void emit(YAML::Emitter& out, const std::set<std::string>& words) {
  out << YAML::Flow << YAML::BeginSeq;
  for (const std::string& word : words) out << word;
  out << YAML::EndSeq;
}

void emit(YAML::Emitter& out, const Evidence& evidence) {
  out << YAML::BeginMap << "rows" << evidence.rows << "error"
      << fmt::format("{:.3f}", evidence.error);
  out << "spans" << YAML::Flow << YAML::BeginMap;
  for (const auto& [label, span] : evidence.numbers) {
    out << label << YAML::BeginSeq << fmt::to_string(span.first) << fmt::to_string(span.second)
        << YAML::EndSeq;
  }
  out << YAML::EndMap << "seen" << YAML::Flow << YAML::BeginMap;
  for (const auto& [label, words] : evidence.words) emit(out << label, words);
  out << YAML::EndMap << YAML::EndMap;
}

}  // namespace

const Calibration& default_calibration() {
  static const Calibration defaults =
      laid_over({}, Field(common_file("defaults"), "")["calibration"]);
  return defaults;
}

std::vector<std::string_view> constant_keys(std::string_view section) {
  std::vector<std::string_view> keys;
  for (const Constant& constant : all_constants()) {
    const std::size_t dot = constant.name.rfind('.');
    if (constant.name.substr(0, dot) == section)
      keys.push_back(std::string_view(constant.name).substr(dot + 1));
  }
  return keys;
}

void read_constants(const Field& root, Topology& topology) {
  topology.constants = all_constants();
  const auto state = [&](Constant& constant, const Field& field) {
    constant.value = read_value(field, constant);
    constant.is_stated = true;
  };
  for (const auto& entry : values_in(root)) {
    const bool is_constant =
        entry.key.starts_with("kernels") || find_constant(all_constants(), entry.key);
    if (is_constant)
      state(topology.constants[id_of(entry)], {*entry.value, "topology." + entry.key});
  }
  const auto own = root.find("calibration");
  apply(own ? std::make_shared<const Calibration>(laid_over(*shipped_calibration(), *own))
            : shipped_calibration(),
        topology);
}

std::string calibrated_topology_text(const Base& base, const Calibration& calibration) {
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
      out << name
          << value_text(value,
                        all_constants()[find_constant(all_constants(), name).value_or(0)].unit);
    }
    out << YAML::EndMap;
  }
  out << YAML::EndMap << "evidence" << YAML::BeginMap;
  for (const auto& [subject, evidence] : calibration.evidence) emit(out << subject, evidence);
  out << YAML::EndMap << YAML::EndMap << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace tokenyard
