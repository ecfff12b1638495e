#include "app/formats/capture.h"
#include "app/formats/logits.h"
#include "core/require.h"
#include "python/bridge.h"
#include "python/operations.h"
#include "reference/contracts/contract.h"

namespace tokenyard::python {
namespace {

template <class Value>
Value field_of(nb::handle gate, const char* name, std::string_view kind) {
  Value value{};
  require(nb::try_cast(gate.attr(name), value), "a gate's {} must be {}, not {}", name, kind,
          nb::repr(gate.attr(name)).c_str());
  return value;
}

/// From a `reference.Gate`, and the function that chooses in its place, if any.
void make_gate(reference::Gate* self, nb::handle from, std::vector<float> bias, nb::object choose) {
  const auto count = [&](const char* name) {
    return field_of<Index>(from, name, "a whole number");
  };
  reference::Gate gate{.top_k = count("top_k"),
                       .score = find_named(reference::score_names,
                                           field_of<std::string>(from, "score", "a name"), "score")
                                    .value,
                       .renormalize = field_of<bool>(from, "renormalize", "True or False"),
                       .scale = field_of<double>(from, "scale", "a number"),
                       .bias = std::move(bias),
                       .groups = count("groups"),
                       .top_groups = count("top_groups"),
                       .group_keys = count("group_keys"),
                       .keys_are_logits = field_of<bool>(from, "keys_are_logits", "True or False")};
  if (!choose.is_none()) {
    gate.choose = [callback = Callback(std::move(choose))](const reference::Matrix<float>& own) {
      return callback.with([&](nb::handle function) { return ids_of(function(tensor_of(own))); });
    };
  }
  new (self) reference::Gate(std::move(gate));
}

std::vector<std::vector<Index>> counts_of(const Exchange& exchange) {
  std::vector<std::vector<Index>> counts;
  counts.reserve(exchange.plan->ranks.size());
  for (Index rank = 0; rank < std::ssize(exchange.plan->ranks); ++rank)
    counts.push_back(
        reference::histogram(received_experts(*exchange.plan, rank), exchange.local_experts));
  return counts;
}

Tensor sources_of(const Exchange& exchange, Index rank) {
  std::vector<Index> cells;
  exchange.plan->for_each_row(rank, [&](Index, const reference::Slot& slot) {
    cells.insert(cells.end(), {slot.rank, slot.token, slot.k});
  });
  return integer_tensor(DType::i64, {std::ssize(cells) / 3, 3}, cells);
}

/// Each rank's outputs, and the warnings.
std::pair<std::vector<Named<Tensor>>, std::vector<std::string>> call(
    const std::string& operation, const std::string& params,
    const std::vector<Named<ConstView>>& inputs, std::optional<std::uint64_t> adversary) {
  Capture capture{operation, app::parse_params(params), std::vector<RankCall>(inputs.size())};
  for (std::size_t rank = 0; rank < inputs.size(); ++rank) {
    for (const auto& [name, view] : inputs[rank])
      capture.ranks[rank].inputs[name] = Tensor::borrowing(view);
  }
  std::vector<std::string> warnings =
      reference::put_expected_outputs(capture, {.needs_bounds = false, .adversary = adversary});
  std::vector<Named<Tensor>> outputs;
  outputs.reserve(capture.ranks.size());
  for (RankCall& rank : capture.ranks)
    outputs.push_back(capture.common.outputs.empty() ? std::move(rank.outputs)
                                                     : capture.common.outputs);
  return {std::move(outputs), std::move(warnings)};
}

}  // namespace

void bind_reference(nb::module_& module) {
  nb::class_<reference::Gate>(module, "Gate")
      .def("__init__", make_gate, nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Exchange>(module, "Exchange")
      .def(nb::init<const Views&, Index, bool>(), WithoutGil())
      .def("counts", counts_of)
      .def("sources", sources_of);
  nb::class_<Evaluated>(module, "Evaluated")
      .def("take_values", [](Evaluated& self) { return std::move(self.values); })
      .def(
          "backward",
          [](const Evaluated& self, const Views& gradients) { return self.backward(gradients); },
          WithoutGil());
  module.def("gate", gate_on, WithoutGil());
  module.def("balance", balance_on, WithoutGil());
  module.def("dispatch", dispatch_on, WithoutGil());
  module.def("combine", combine_on, WithoutGil());
  module.def("experts", experts_on, WithoutGil());
  module.def("layer", layer_on, WithoutGil());
  module.def("call", call, nb::arg(), nb::arg(), nb::arg(), nb::arg() = nb::none(), WithoutGil());
  module.def("write_logits", app::write_logits, WithoutGil());
  std::vector<std::string> names;
  for (const reference::Operation& operation : reference::operations())
    names.emplace_back(operation.name);
  module.attr("OPERATIONS") = names;
}

}  // namespace tokenyard::python
