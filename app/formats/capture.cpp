#include "app/formats/capture.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "app/files/json.h"
#include "app/files/safetensors.h"
#include "core/memory.h"
#include "core/require.h"

namespace tokenyard::app {
namespace {

using nlohmann::json;

constexpr std::string_view format_name = "tokenyard-capture/1";

std::optional<Index> decimal(std::string_view text) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_integer(const json& value) {
  return value.is_number_integer() &&
         (!value.is_number_unsigned() || value.get<std::uint64_t>() <= INT64_MAX);
}

/// Without tensors.
Capture read_metadata(const Named<std::string>& metadata) {
  const auto value = [&](const std::string& key) -> const std::string& {
    require(metadata.contains(key), "not a capture: its metadata has no \"{}\"", key);
    return metadata.at(key);
  };
  require(value("format") == format_name, "its format is {}, and this tokenyard reads \"{}\"",
          quote(value("format")), format_name);
  const Index ranks = decimal(value("ranks")).value_or(0);
  require(ranks >= 1 && ranks <= max_capture_ranks,
          "the metadata \"ranks\" must be a number from 1 to {}, not {}", max_capture_ranks,
          quote(value("ranks")));
  return {value("op"),
          parse_params(value("params")),
          std::vector<RankCall>(ranks),
          {},
          metadata.contains("source") ? metadata.at("source") : "",
          metadata.contains("case") ? metadata.at("case") : ""};
}

bool same_call(const Capture& a, const Capture& b) {
  return a.operation == b.operation && a.ranks.size() == b.ranks.size() && a.params == b.params;
}

struct TensorName {
  bool is_input;
  std::optional<Index> rank;
  std::string name;
};

TensorName split_name(const std::string& full, Index ranks) {
  const bool is_input = full.starts_with("in.");
  require(is_input || full.starts_with("out."),
          R"(the name of the tensor {} starts with neither "in." nor "out.")", quote(full));
  const std::string rest = full.substr(full.find('.') + 1);
  const std::size_t dot = rest.find('.');
  if (dot == std::string::npos) return {is_input, std::nullopt, rest};
  const Index rank = decimal(rest.substr(0, dot)).value_or(-1);
  require(rank >= 0 && rank < ranks, "the tensor {} does not name a rank from 0 to {}", quote(full),
          ranks - 1);
  return {is_input, rank, rest.substr(dot + 1)};
}

void add_tensor(Capture& capture, const std::string& full_name, Tensor tensor) {
  const auto [is_input, rank, name] = split_name(full_name, std::ssize(capture.ranks));
  RankCall& call = rank ? capture.ranks[*rank] : capture.common;
  Named<Tensor>& side = is_input ? call.inputs : call.outputs;
  if (side.contains(name)) {
    require(!rank, "the tensor {} is given twice", quote(full_name));
    require(side.at(name) == tensor, "the tensor {} differs from that of an earlier file",
            quote(full_name));
  }
  side[name] = std::move(tensor);
}

struct CallFiles {
  Paths paths;
  std::optional<Capture> call = {};
  /// Common tensors may be repeated in each rank's file, so they count only in a file of their own.
  std::set<std::string> names = {};
};

CallFiles survey(const std::string& path) {
  try {
    const SafetensorsHeader header = read_safetensors_header(path);
    Capture call = read_metadata(header.metadata);
    std::set<std::string> ranked;
    std::set<std::string> common;
    for (const auto& [name, tensor] : header.tensors) {
      (split_name(name, std::ssize(call.ranks)).rank ? ranked : common).insert(name);
    }
    return {{path}, std::move(call), ranked.empty() ? common : ranked};
  } catch (const InputError&) {
    return {{path}};
  }
}

}  // namespace

Params parse_params(std::string text) {
  // Python writes an infinite clamp so. This number is infinite in every format that a kernel has.
  boost::replace_all(text, "Infinity", "1e308");
  const json object = parse_json(text, "the metadata \"params\"");
  require(object.is_object(), "the metadata \"params\" must be a JSON object");
  Params params;
  for (const auto& [name, value] : object.items()) {
    if (is_integer(value)) {
      params[name] = value.get<Index>();
    } else if (value.is_number()) {
      params[name] = value.get<double>();
    } else if (value.is_boolean()) {
      params[name] = value.get<bool>();
    } else if (value.is_string()) {
      params[name] = value.get<std::string>();
    } else if (!value.is_null()) {
      require(value.is_array() && std::ranges::all_of(value, is_integer),
              "the parameter {} is neither a single value nor a list of whole numbers",
              quote(name));
      params[name] = value.get<std::vector<Index>>();
    }
  }
  return params;
}

std::string params_text(const Params& params) {
  json object = json::object();
  for (const auto& [name, value] : params)
    object[name] = std::visit([](const auto& held) { return json(held); }, value);
  return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::vector<Paths> group_by_call(const Paths& paths) {
  std::vector<CallFiles> calls;
  for (const std::string& path : paths) {
    CallFiles file = survey(path);
    const auto newest_first = std::ranges::subrange(calls.rbegin(), calls.rend());
    const auto latest = std::ranges::find_if(newest_first, [&](const CallFiles& other) {
      return file.call && other.call && same_call(*file.call, *other.call);
    });
    if (latest == calls.rend() || std::ranges::any_of(file.names, [&](const std::string& name) {
          return latest->names.contains(name);
        })) {
      calls.push_back(std::move(file));
    } else {
      latest->paths.push_back(path);
      latest->names.merge(file.names);
    }
  }
  std::vector<Paths> groups(calls.size());
  std::ranges::transform(calls, groups.begin(), &CallFiles::paths);
  return groups;
}

Capture read_capture(const Paths& paths) {
  Capture capture;
  double bytes = 0;
  for (const std::string& path : paths) {
    try {
      const SafetensorsHeader header = read_safetensors_header(path);
      const Capture call = read_metadata(header.metadata);
      if (capture.ranks.empty()) capture = call;
      require(same_call(capture, call), "its metadata is not that of {}", quote(paths[0]));
      for (const auto& [name, stored] : header.tensors) {
        bytes += static_cast<double>(byte_size(stored.dtype, stored.shape));
      }
      require_memory(bytes, "the capture");
      for (auto& [name, tensor] : read_safetensors(path, header)) {
        add_tensor(capture, name, std::move(tensor));
      }
    } catch (const InputError& cause) {
      throw InputError({path}, cause.what());
    }
  }
  return capture;
}

void write_capture(const std::string& path, const Capture& capture) {
  Named<ConstView> tensors;
  const auto add = [&](const RankCall& call, const std::string& owner) {
    for (const auto& [side, named] : {std::pair{"in", &call.inputs}, {"out", &call.outputs}}) {
      for (const auto& [name, tensor] : *named) {
        tensors[fmt::format("{}.{}{}", side, owner, name)] = tensor.view();
      }
    }
  };
  add(capture.common, "");
  for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
    add(capture.ranks[rank], fmt::format("{}.", rank));
  }
  Named<std::string> metadata = {{"format", std::string(format_name)},
                                 {"op", capture.operation},
                                 {"ranks", std::to_string(capture.ranks.size())},
                                 {"params", params_text(capture.params)},
                                 {"source", capture.source}};
  if (!capture.test_case.empty()) metadata["case"] = capture.test_case;
  write_safetensors(path, metadata, tensors);
}

}  // namespace tokenyard::app
