#include "app/formats/scenario.h"

#include <filesystem>

#include "app/files/presets.h"
#include "tests/support/support.h"

namespace tokenyard::test::scenario_test {
namespace {

const std::string least = R"(model: deepseek-v3
cluster:
  topology: h800-ib
  nodes: 2
workload:
  tokens_per_rank: 64
exchange:
  protocol: alltoall
)";

/// The error for `least` with one piece of text replaced, without the folder.
std::string refusal(const std::string& from, const std::string& to) {
  const TempFolder folder;
  const std::string file =
      folder.write("s.yaml", std::string(least).replace(least.find(from), from.size(), to));
  Words warnings;
  return error_of([&] { read_scenario(file, {}, warnings); }).substr(folder.path().size() + 1);
}

TEST_CASE("what a scenario leaves out has its documented default") {
  const TempFolder folder;
  Words warnings;
  const Scenario scenario = read_scenario(folder.write("s.yaml", least), {}, warnings);
  CHECK(scenario.cluster.ranks() == 16);
  CHECK(scenario.workload.routing.kind == RoutingKind::uniform);
  CHECK(scenario.workload.routing.seed == 1);
  CHECK(scenario.exchange.dispatch_format.name == "bf16");
  CHECK(scenario.exchange.combine_format.name == "bf16");
  CHECK_FALSE(scenario.simulation.solver.has_value());
  CHECK(warnings.empty());
}

TEST_CASE("a mistake is named with its file, line, column and the nearest valid name") {
  CHECK(refusal("alltoall", "deepep-lowlatency") ==
        R"(s.yaml:8:13: unknown protocol "deepep-lowlatency"; did you mean "deepep-low-latency"?)");
  CHECK(refusal("nodes", "node") ==
        R"(s.yaml:4:3: unknown cluster key "node"; did you mean "nodes"?)");
  CHECK(refusal("workload", "worklod") ==
        R"(s.yaml:5:1: unknown key "worklod"; did you mean "workload"?)");
  CHECK(refusal("h800-ib", "h800ib") ==
        R"(s.yaml:3:13: unknown topology "h800ib"; did you mean "h800-ib"?)");
  CHECK(refusal("  nodes: 2\n", "") == R"(s.yaml:3:3: cluster lacks the key "nodes")");
  CHECK(refusal("nodes: 2", "nodes:") == "s.yaml:4:3: cluster.nodes has no value");
  CHECK(refusal("nodes: 2", "nodes: 0") ==
        R"(s.yaml:4:10: cluster.nodes must be from 1 to 8192, not "0")");
  CHECK(refusal("nodes: 2", "nodes: 2.5") ==
        R"(s.yaml:4:10: cluster.nodes must be a whole number, not "2.5")");
  CHECK(refusal("nodes: 2", "nodes: [2, 4]") ==
        "s.yaml:4:10: cluster.nodes must be a single value, not a list");
  CHECK(text(refusal("deepseek-v3", "no/config.json")) == has("s.yaml:1:8: cannot read"));
  CHECK(text(refusal("deepseek-v3", "[a]")) == has("s.yaml:1:8: model must be a mapping"));
  CHECK(text(refusal("model", "version: 2\nmodel")) ==
        has("s.yaml:1:10: version 2 needs a newer tokenyard"));
}

TEST_CASE("a question past a limit is refused before any work") {
  CHECK(refusal("nodes: 2", "nodes: 1025") ==
        "s.yaml:4:10: cluster.nodes gives 8200 ranks; the limit is 8192");
  CHECK(text(refusal("64", "1e9")) == has("s.yaml:6:20: ranks x tokens x top-k is"));
  CHECK(text(refusal("nodes: 2", "nodes: 64\nsimulation: {solver: max-min}")) ==
        has("limited to 256 ranks"));
  CHECK(text(refusal("model", std::string(1 << 20, '\n') + "model")) == has("limit of 1 MiB"));
}

TEST_CASE("a key that has no effect is a warning") {
  Words warnings;
  read_scenario("deepseek-v3-decode", {"workload.routing.exponent=2", "exchange.sms=8"}, warnings);
  REQUIRE(warnings.size() == 2);
  CHECK(text(warnings[0]) == has("workload.routing.exponent has no effect on uniform routing"));
  CHECK(text(warnings[1]) == has("exchange.sms has no effect on deepep-low-latency"));
}

TEST_CASE("a setting is checked like the file, and is named in the error") {
  const auto refused = [](const std::string& setting) {
    Words warnings;
    return error_of([&] { read_scenario("deepseek-v3-decode", {setting}, warnings); });
  };
  CHECK(refused("cluster.node=4") ==
        R"(--set "cluster.node=4": unknown cluster key "node"; did you mean "nodes"?)");
  CHECK(text(refused("cluster.nodes.x=4")) ==
        has("cluster.nodes is a single value, and has no key \"x\""));
  CHECK(text(refused("model.top_groups=9")) == has("must be from 1 to 8"));
  CHECK(text(refused("workload.routing={kind: group-limited, groups: 16}")) ==
        has("lacks the key \"top_groups\""));
  CHECK(text(refused("model.topk=4")) == has("did you mean \"top_k\"?"));
  CHECK(text(refused("model.experts=4")) == has("a token cannot pick 8 of 4 experts"));
}

TEST_CASE("paths start from the file that holds them, and a scenario may build on another") {
  const TempFolder folder;
  folder.write("site/parts/fast.yaml", "base: h100-ib\nnic: {bandwidth: 800 Gb/s}");
  folder.write("site/ours.yaml", "base: parts/fast.yaml\ngpus_per_node: 4");
  const std::string file =
      folder.write("s.yaml", "base: deepseek-v3-decode\ncluster: {topology: site/ours.yaml}");
  Words warnings;
  const Scenario scenario = read_scenario(file, {}, warnings);
  CHECK(scenario.cluster.ranks() == 16);
  CHECK(scenario.cluster.topology.nic.value_or(Nic{}).bandwidth.value == 100e9);
  CHECK(text(error_of([&] {
          read_scenario(folder.write("loop.yaml", "base: loop.yaml"), {}, warnings);
        })) == has("the bases form a loop"));
}

TEST_CASE("every shipped file is built in, and reads without a warning") {
  std::size_t files = 0;
  for (const char* folder : {SOURCE_ROOT "/scenarios", SOURCE_ROOT "/topologies"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() == ".yaml") ++files;
    }
  }
  CHECK(presets().size() == files + presets_in("app/reports/page").size());
  for (const Preset& preset : presets()) {
    if (preset.folder == "app/reports/page") continue;
    const std::string name(preset.name);
    CHECK(preset.text ==
          read_file(SOURCE_ROOT "/" + std::string(preset.folder) + "/" + name + ".yaml"));
    Words warnings;
    if (preset.folder == "scenarios") read_any_scenario(name, {}, warnings);
    if (preset.folder == "scenarios/models")
      read_scenario("deepseek-v3-decode", {"model=" + name}, warnings);
    if (preset.folder == "topologies")
      read_scenario("deepseek-v3-decode", {"cluster.topology=" + name}, warnings);
    CHECK(warnings.empty());
  }
}

TEST_CASE("an error has its place and its cause apart") {
  const InputError error({"a.yaml", 3, 7}, "too: many");
  REQUIRE(error.place() != nullptr);
  CHECK(*error.place() == Location{"a.yaml", 3, 7});
  CHECK(text(error.cause()) == "too: many");
  CHECK(InputError("no place").place() == nullptr);
}

TEST_CASE("each command has its own list of inputs, with the files that those name") {
  const TempFolder folder;
  const std::string topology = folder.write("t.yaml", "base: h100");
  const std::string file =
      folder.write("s.yaml", "base: deepseek-v3-decode\ncluster: {topology: t.yaml}");
  const ScenarioSource first(file);
  const ScenarioSource second("deepseek-v3-decode");
  Words warnings;
  read_scenario(first, {}, warnings);
  read_scenario(second, {}, warnings);
  CHECK(first.inputs->paths() == Words{file, topology});
  CHECK(second.inputs->paths().empty());
}

}  // namespace
}  // namespace tokenyard::test::scenario_test
