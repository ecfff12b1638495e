#include "io/schema.h"

#include "io/calibration_file.h"
#include "io/presets.h"
#include "io/scheme_reader.h"
#include "sim/engine/loads.h"
#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

using Keys = std::vector<std::pair<std::string, Json>>;
using Names = std::vector<std::string_view>;

Json described(Json schema, std::string_view about) {
  if (!about.empty()) schema["description"] = about;
  return schema;
}

Json integer(Index least, Index most, std::string_view about) {
  return described({{"type", "integer"}, {"minimum", least}, {"maximum", most}}, about);
}
Json number(double least, double most, std::string_view about) {
  return described({{"type", "number"}, {"minimum", least}, {"maximum", most}}, about);
}
Json text(std::string_view about) { return described({{"type", "string"}}, about); }
Json scalar(std::string_view about) {
  return described({{"type", Json::array({"string", "number"})}}, about);
}
Json flag(std::string_view about) { return described({{"type", "boolean"}}, about); }
Json one_of(const Names& names, std::string_view about = "") {
  return described({{"enum", names}}, about);
}
Json any_of(const std::vector<Json>& forms, std::string_view about = "") {
  return described({{"anyOf", forms}}, about);
}
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json defined(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json or_none(const Json& form) { return any_of({form, one_of({"none"})}); }

Json object(const Keys& keys, std::string_view about = "") {
  Json properties = Json::object();
  for (const auto& [key, schema] : keys) properties[key] = schema;
  return described(
      {{"type", "object"}, {"additionalProperties", false}, {"properties", properties}}, about);
}

template <class Table>
Names names_in(const Table& table, Names names = {}) {
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

Json dtype(std::string_view about) { return one_of(names_in(row_formats), about); }

Json preset_or_path(std::string_view folder) {
  return any_of({one_of(names_in(presets_in(folder))), text("")},
                "A shipped name, or a path from this file's folder");
}

Json document(const Json& base, Keys keys) {
  keys.insert(keys.begin(),
              {{"version", integer(1, format_version, "Of the format")}, {"base", base}});
  return object(keys);
}

Json attention(std::string_view kind) {
  Keys keys = {{"layers", integer(1, max_layers, "That have this kind (default: all)")},
               {"heads", integer(1, max_heads, "Query heads")},
               {"head_dim", integer(1, max_head_dim, "Of a query or key")},
               {"value_dim", integer(1, max_head_dim, "Of a value (default: head_dim)")}};
  if (kind != "linear") keys.emplace_back("output_gate", flag("Whether the output is gated"));
  if (kind != "mla")
    keys.emplace_back("kv_heads", integer(1, max_heads, "Key and value heads (default: heads)"));
  if (kind == "sliding")
    keys.emplace_back("window", integer(1, max_context, "The tokens that one sees"));
  if (kind != "mla") return object(keys);
  keys.insert(keys.end(),
              {{"query_rank", integer(0, max_model_width, "Of the compressed query; 0 for none")},
               {"kv_rank", integer(1, max_model_width, "Of the cached latent")},
               {"rope_dim", integer(0, max_head_dim, "Of the rotary part of a key")}});
  return object(keys);
}

Json model() {
  Keys kinds;
  for (const std::string_view kind : attention_kinds) kinds.emplace_back(kind, attention(kind));
  return document(
      preset_or_path("scenarios/models"),
      {{"hidden", integer(1, max_model_width, "The model's width")},
       {"latent", integer(1, max_model_width, "The width that the experts take, if it differs")},
       {"experts", integer(1, max_experts, "Routed experts in a layer")},
       {"top_k", integer(1, max_top_k, "The experts that a token picks")},
       {"expert_intermediate", integer(1, max_model_width, "An expert's inner width")},
       {"expert_dtype", dtype("Of the experts' weights")},
       {"gated", flag("Whether an expert has a gate matrix")},
       {"groups", integer(1, max_experts, "Groups of experts")},
       {"top_groups", integer(1, max_experts, "The groups that a token keeps to")},
       {"moe_layers", integer(1, max_layers, "Layers with experts")},
       {"dense_layers", integer(0, max_layers, "Layers without")},
       {"dense_intermediate", integer(1, max_model_width, "Their inner width")},
       {"shared_experts", integer(0, max_top_k, "Experts that every token uses")},
       {"shared_intermediate", integer(1, max_model_width, "Their inner width")},
       {"vocabulary", integer(1, max_vocabulary, "Its size")},
       {"tied_embeddings", flag("Whether the head is the embedding")},
       {"dtype", dtype("Of the weights outside the experts")},
       {"attention", object(kinds, "Each kind of attention that the model has")}});
}

/// With the constants that it may state.
Json section(std::string_view name, Keys keys) {
  for (const std::string_view key : constant_keys(name))
    keys.emplace_back(key, scalar("In place of the fitted constant"));
  return object(keys);
}

Json topology_names() {
  return any_of({preset_or_path("topologies"), list_of(text("A file that describes the cluster"))});
}

Json topology() {
  const Keys::value_type bandwidth = {"bandwidth",
                                      text("One way, with a unit: 450 GB/s, 400 Gb/s")};
  const Json peak = text("Dense, with a unit: 989 TFLOPS");
  return document(
      topology_names(),
      {{"gpus_per_node", integer(1, 128, "GPUs in a node")},
       {"gpu",
        section("gpu", {{"name", text("As in the measurements: h100")},
                        {"generation", one_of(names_in(generations), "Picks the fitted constants")},
                        {"sms", integer(1, 65536, "Streaming multiprocessors")},
                        {"hbm", section("gpu.hbm",
                                        {bandwidth, {"capacity", text("With a unit: 80 GiB")}})},
                        {"peak_flops", object({{"bf16", peak}, {"fp8", peak}, {"fp4", peak}})}})},
       {"nvlink",
        or_none(section(
            "nvlink",
            {bandwidth,
             {"wiring", one_of({"switched", "direct"})},
             {"domain", integer(2, max_ranks, "The GPUs that it joins (default: a node's)")}}))},
       {"pcie", or_none(section("pcie", {bandwidth}))},
       {"nic",
        or_none(section(
            "nic", {bandwidth,
                    {"kind", one_of(names_in(nic_kinds))},
                    {"per_node", integer(1, 128, "NICs in a node (default: one for each GPU)")}}))},
       {"network",
        section("network",
                {{"wiring", one_of({"rail-optimised", "plain"})},
                 {"paths", one_of({"adaptive", "hashed"})},
                 {"levels", integer(2, 3, "Of switches")},
                 {"nodes_per_leaf", integer(1, 1024, "Nodes under a leaf switch")},
                 {"nodes_per_pod",
                  integer(1, max_ranks, "With three levels, nodes under one set of spines")},
                 {"oversubscription", scalar("Down over up at a leaf: 4, or \"4:1\"")},
                 {"core_oversubscription", scalar("The same at a spine")}})},
       {"kernels",
        described({{"type", "object"}}, "Constants of kernels, in place of the fitted ones")},
       {"calibration", described({{"type", "object"}}, "Written by calibrate")}});
}

Json faults() {
  Keys keys = {{"speed", number(0, 1, "The share that is left; 0 if it is lost")}};
  for (const std::string_view part : fault_parts)
    keys.emplace_back(part, integer(0, max_ranks - 1, "The rank whose part it is"));
  return any_of({object(keys), list_of(object(keys)), one_of({"none"})},
                "Slow or lost parts, as in {nic: 3, speed: 0.5}");
}

Json routing() {
  const Json kind = one_of(names_in(routing_kinds), "How tokens pick experts");
  return any_of({object({{"kind", kind},
                         {"exponent", number(0, max_zipf_exponent, "Of zipf and power-law")},
                         {"groups", integer(1, max_experts, "In place of the model's")},
                         {"top_groups", integer(1, max_experts, "In place of the model's")},
                         {"file", text("A dump of loads, a trace, or a router's logits")},
                         {"layer", integer(0, max_layers, "The layer of that file to show")}}),
                 kind,
                 {{"type", "string"}, {"pattern", "[./]"}}});
}

Json code_name() {
  return described({{"type", "string"}, {"pattern", ":"}}, "Python code, as file.py:function");
}

Json gate() {
  const Json kind = any_of({one_of(names_in(built_in_gates())), code_name()},
                           "Picks experts again, from the tokens' scores");
  return any_of({object({{"kind", kind},
                         {"steps", integer(1, max_gate_steps, "The last of so many is shown")},
                         {"groups", integer(1, max_experts, "Runs of experts")},
                         {"top_groups", integer(1, max_experts, "Those that a token keeps to")},
                         {"factor", number(0.01, 1000, "An expert's capacity over its even share")},
                         {"rate", number(0, 1, "By which a bias moves in each step")}}),
                 kind});
}

Json step() {
  const Json kind = one_of(names_in(step_kinds), "Times a whole step, and not one layer");
  return any_of(
      {object(
           {{"kind", kind},
            {"context",
             integer(1, max_context, "In decode the tokens so far; else a sequence's length")},
            {"micro_batches", integer(1, 2, "With 2, one computes while the other is exchanged")},
            {"accumulation", integer(1, 1 << 16, "Batches to a training update")},
            {"attention", text("One layer's measured time, with a unit: 300 us")},
            {"kv_dtype", dtype("Of the KV cache")},
            {"reserve", text("Memory for the runtime, with a unit: 4 GB")},
            {"draws", integer(1, 100, "Of the routing; the median one is shown")},
            {"price_per_gpu_hour", number(0, 1e9, "In any currency")}}),
       kind, one_of({"none"})});
}

Keys sections() {
  const Json placement =
      any_of({one_of(names_in(built_in_placements)), code_name()}, "Where the experts lie");
  return {
      {"model", any_of({defined("model"), preset_or_path("scenarios/models")})},
      {"cluster", object({{"topology", any_of({defined("topology"), topology_names()})},
                          {"nodes", integer(1, max_ranks, "Nodes in the job")},
                          {"gpus_per_node", integer(1, 128, "GPUs used on each (default: all)")},
                          {"faults", faults()}})},
      {"parallel",
       object({{"expert",
                integer(1, max_ranks, "Ranks that hold all experts between them (default: all)")},
               {"tensor", integer(1, max_ranks, "Ranks that split attention")},
               {"data", integer(1, max_ranks, "The ranks over the tensor degree")}})},
      {"placement",
       any_of(
           {object(
                {{"kind", placement},
                 {"redundant", integer(0, max_experts, "More copies of experts in each layer")},
                 {"fitted_on", text("The loads that EPLB is given (default: the routing's own)")}}),
            placement})},
      {"workload", object({{"tokens_per_rank",
                            any_of({integer(1, max_slots, ""), list_of(integer(0, max_slots, ""))},
                                   "In decode, a GPU's requests. A list gives uneven batches")},
                           {"routing", routing()},
                           {"gate", gate()},
                           {"seed", integer(0, max_seed, "Of the routing, and of hashed paths")},
                           {"pass", one_of({"forward", "backward"}, "For one layer")}})},
      {"exchange", object({{"protocol", one_of(names_in(protocols()), "The library and its mode")},
                           {"dispatch_dtype", dtype("Of the rows that go to the experts")},
                           {"combine_dtype", dtype("Of those that come back")},
                           {"sms", integer(1, 65536, "For a protocol that takes a budget")},
                           {"expert_kernel", one_of(names_in(expert_kernels),
                                                    "Default: by protocol and weights")}})},
      {"step", step()},
      {"simulation",
       object({{"solver", one_of(names_in(solvers, {"auto"}), "How links are shared")}})}};
}

/// Adds each key under `schema`, dotted, with a reference to its own schema.
void add_dotted(const Json& schema, const std::string& pointer, const std::string& prefix,
                const Json& definitions, Keys& keys) {
  if (schema.contains("$ref")) {
    const std::string target = schema["$ref"];
    add_dotted(definitions[target.substr(target.rfind('/') + 1)], target, prefix, definitions,
               keys);
  } else if (schema.contains("anyOf")) {
    add_dotted(schema["anyOf"][0], pointer + "/anyOf/0", prefix, definitions, keys);
  } else if (schema.contains("properties")) {
    for (const auto& [key, own] : schema["properties"].items()) {
      const std::string place = (pointer + "/properties/").append(key);
      keys.emplace_back(prefix + key, Json{{"$ref", place}});
      add_dotted(own, place, prefix + key + ".", definitions, keys);
    }
  }
}

Json search(const Json& definitions) {
  Keys values;
  add_dotted(object(sections()), "#", "", definitions, values);
  const Json figure =
      any_of({one_of({"step.cost_per_million_tokens", "step.tokens_per_second_per_gpu",
                      "step.time_us", "layer.time_us", "memory.total_bytes", "ranks"}),
              text("")},
             "A number of the result, by its dotted name");
  const Json limits = or_none(described(
      {{"type", "object"}}, "Numbers of the result and their limits, as in {step.time_us: 50 ms}"));
  Keys keys = {{"minimize", figure},
               {"maximize", figure},
               {"at_most", limits},
               {"at_least", limits},
               {"variants", described(or_none(list_of(object(values))),
                                      "Values that go together, such as a GPU and its price")}};
  for (const auto& [key, value] : values)
    keys.emplace_back(key, any_of({list_of(value), one_of({"none"}), {{"type", "object"}}}));
  return or_none(object(keys, "What plan tries: a list of values for each dotted key"));
}

Json scenario() {
  const Json definitions = {{"model", model()}, {"topology", topology()}};
  Keys keys = sections();
  keys.emplace_back("search", search(definitions));
  Json schema = document(preset_or_path("scenarios"), keys);
  schema["definitions"] = definitions;
  return schema;
}

}  // namespace

Json schema_of(std::string_view kind) {
  const std::vector<Choice<Json (*)()>> kinds = {
      {"scenario", scenario}, {"model", model}, {"topology", topology}};
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", "A tokenyard " + std::string(kind)}};
  schema.update(find_named(kinds, kind, "kind").value());
  return schema;
}

}  // namespace tokenyard
