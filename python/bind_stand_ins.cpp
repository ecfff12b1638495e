// What `tokenyard.compat` needs besides the reference's operations.
#include <nanobind/stl/tuple.h>

#include <nlohmann/json.hpp>

#include "app/commands/call_cost.h"
#include "app/files/output.h"
#include "app/formats/scenario.h"
#include "app/importers/mscclpp_config.h"
#include "python/bridge.h"
#include "reference/contracts/mscclpp/mscclpp.h"

namespace tokenyard::python {
namespace {

using reference::mscclpp::TunedConfigStore;
using Size = std::optional<Index>;
// The fields of the classes of these names in Python.
using Profile = std::pair<std::optional<std::string>, Size>;
using Config = std::tuple<std::string, Size, Size, bool, std::optional<double>>;

Config fields_of(const reference::mscclpp::TunedConfig& own) {
  return {own.algorithm, own.blocks, own.threads, own.symmetric_memory, own.time_us};
}

/// Raises what upstream raises.
TunedConfigStore parse_store(const std::string& text, const std::string& source) {
  try {
    return app::parse_tuned_config(text, source);
  } catch (const app::TunedConfigError& error) {
    const nb::object kind =
        nb::module_::import_("builtins").attr(std::string(error.python_error()).c_str());
    PyErr_SetObject(kind.ptr(), text_of(error.what()).ptr());
    throw nb::python_error();
  }
}

void bind_tuning(nb::module_& module) {
  nb::class_<TunedConfigStore>(module, "TunedConfigStore")
      .def(nb::init<>())
      .def_static("parse", parse_store)
      .def("write",
           [](const TunedConfigStore& self, const std::string& path) {
             app::write_file(path, {app::tuned_config_text(self)});
           })
      .def("upsert",
           [](TunedConfigStore& self, const Profile& profile, const std::string& collective,
              Index bytes, const Config& config) {
             const auto& [algorithm, blocks, threads, is_symmetric, time_us] = config;
             self[{profile.first, profile.second}][collective][bytes] = {algorithm, blocks, threads,
                                                                         is_symmetric, time_us};
           })
      .def("select", [](const TunedConfigStore& self, const Profile& profile,
                        const std::string& collective, Index bytes) {
        const auto found =
            select_config(self, {collective, bytes, {profile.first, profile.second}});
        return found ? std::optional(fields_of(*found)) : std::nullopt;
      });
  module.def("default_config",
             [](const std::string& collective, Index bytes, bool is_symmetric, bool has_nvls) {
               return fields_of(reference::mscclpp::resolve_config(
                   {}, {collective, bytes, {}, is_symmetric, has_nvls}));
             });
  module.def("normalize_sku",
             [](const std::string& name) { return reference::mscclpp::normalize_sku(name); });
  std::vector<std::string> names;
  for (const auto& algorithm : reference::mscclpp::algorithms()) names.emplace_back(algorithm.name);
  module.attr("ALGORITHMS") = names;
}

/// The bytes of each buffer of a library's mode.
Named<Index> buffers(const std::string& mode, Index ranks, Index experts, Index hidden,
                     Index tokens, Index sms) {
  const reference::ExchangeShape shape{
      .ranks = ranks, .experts = experts, .hidden = hidden, .tokens_per_rank = tokens, .sms = sms};
  if (std::min({ranks, experts, hidden, tokens, sms}) < 1 ||
      std::max({ranks, experts, hidden, tokens}) > reference::max_width)
    throw InputError("a size must be from 1 to " + std::to_string(reference::max_width));
  Named<Index> bytes;
  for (const reference::Buffer& buffer :
       find_named(reference::modes(), mode, "mode").requirements(shape).buffers)
    bytes[buffer.name] = buffer.bytes;
  return bytes;
}

void bind_costs(nb::module_& module) {
  module.def("gpus_per_node", [](const app::ScenarioSource& source) {
    return read_topology(app::Field(source.node, "cluster")["topology"].node(), *source.inputs)
        .gpus_per_node;
  });
  module.def("exchange_cost", [](const app::ScenarioSource& source, const nb::list& raws,
                                 bool is_backward, Index max_tokens) {
    std::vector<reference::Matrix<Index>> ids;
    ids.reserve(raws.size());
    for (const nb::handle raw : raws) ids.push_back(ids_of(raw));
    return app::json_text(exchange_cost(source, ids, is_backward, max_tokens));
  });
  module.def("collective_cost", [](const app::ScenarioSource& source, bool gathers, Index bytes,
                                   const std::string& algorithm, Index blocks, Index threads) {
    const auto kind =
        gathers ? sim::Collective::Kind::all_gather : sim::Collective::Kind::all_reduce;
    return app::json_text(
        collective_cost(source, {"mscclpp", kind, {real(bytes)}, algorithm, blocks, threads}));
  });
}

}  // namespace

void bind_stand_ins(nb::module_& module) {
  bind_tuning(module);
  bind_costs(module);
  module.def("buffers", buffers, nb::arg("mode"), nb::arg("ranks"), nb::arg("experts") = 1,
             nb::arg("hidden") = 1, nb::arg("tokens") = 1,
             nb::arg("sms") = reference::ExchangeShape().gpu_sms);
  module.attr("GPU_SMS") = reference::ExchangeShape().gpu_sms;
}

}  // namespace tokenyard::python
