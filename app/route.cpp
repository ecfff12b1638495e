#include "app/route.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/progress.h"
#include "core/parallel.h"
#include "core/require.h"
#include "io/page/page.h"
#include "io/route_report.h"

namespace tokenyard {
namespace {

constexpr std::size_t most_schemes = 32;

using Words = std::vector<std::string>;

/// Reads one layer of the scenario under more settings, with each file and each warning once.
class Reader {
 public:
  Reader(const Asked& asked, const Words& settings)
      : document_(scenario_document(asked, settings)), code_(asked.code) {
    document_.take("step");
  }

  Warnings warnings;

  /// An empty setting is none.
  Scenario read(Words settings) {
    std::erase(settings, "");
    Node document = document_;
    assign(document, settings);
    Warnings own;
    Scenario scenario = read_scenario(document, files_, own, code_);
    warn(own);
    return scenario;
  }

  void warn(const Warnings& more) {
    for (const std::string& warning : more) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }

 private:
  Node document_;
  Code code_;
  LoadFiles files_;
};

std::vector<Scenario> read_schemes(Reader& reader, const Schemes& schemes) {
  Words gates = {"workload.gate=top-k"};
  for (const std::string& gate : schemes.gates) gates.push_back("workload.gate=" + gate);
  if (schemes.gates.empty()) {
    for (const BuiltInGate& gate : built_in_gates()) {
      if (gate.start != nullptr) gates.push_back(fmt::format("workload.gate={}", gate.name));
    }
    if (reader.read({}).gate.start) gates.emplace_back();
  }
  Words placements;
  for (const std::string& own : schemes.placements) placements.push_back("placement=" + own);
  if (placements.empty()) placements.emplace_back();
  std::vector<Scenario> all;
  for (const std::string& placement : placements) {
    for (const std::string& gate : gates) {
      Scenario own = reader.read({gate, placement});
      const auto is_same = [&](const Scenario& other) {
        return draws_key(other) == draws_key(own);
      };
      // A tryout has steps of its own.
      own.gate.steps = 1;
      if (std::ranges::none_of(all, is_same)) all.push_back(std::move(own));
      require(all.size() <= most_schemes, "route compares {} schemes at most", most_schemes);
    }
  }
  return all;
}

}  // namespace

Report route_report(const Asked& asked, const Words& settings, const Schemes& schemes,
                    std::ostream& log) {
  Reader reader(asked, settings);
  const Scenario plain =
      reader.read({"workload.gate=none", schemes.placements.empty() ? "" : "placement=blocks"});
  const Scenario call = one_call(plain);
  std::vector<Scenario> all = read_schemes(reader, schemes);
  const Index steps = schemes.steps.value_or(usual_steps(call));
  require(steps >= 1 && steps <= max_gate_steps, "the steps must be from 1 to {}, not {}",
          max_gate_steps, steps);
  require(real(steps) * call.scores_per_step() <= max_scores,
          "{} of {:.3g} scores each would take too long; the limit is {:.3g} scores in all",
          counted(steps, "step"), call.scores_per_step(), max_scores);

  const auto base = std::make_shared<const Simulation>(simulate(plain));
  reader.warn(base->warnings);
  if (const auto& trace = call.routing.recorded;
      call.routing.kind == RoutingKind::trace && steps > 1) {
    const Index tokens = std::ssize(trace->ids) / trace->top_k;
    if (tokens < steps * call.cluster.ranks() * call.tokens_per_rank)
      reader.warn(
          {fmt::format("the steps go round the trace's {} tokens more than once, which flatters a "
                       "gate that learns",
                       tokens)});
  }
  std::vector<Tryout> tryouts(all.size());
  {
    Progress progress(log, real(steps * std::ssize(all)));
    for_each_index(std::ssize(all), [&](Index i) {
      tryouts[i] = try_scheme(all[i], steps, [&] { progress.add(1); });
    });
  }
  const Json json = route_json(*base, tryouts, reader.warnings);
  return {.json = json,
          .text = route_text(*base, json),
          .warnings = reader.warnings,
          .csv = [=] { return route_csv(json); },
          .html = [=, name = asked.name()] { return route_page(*base, json, name); }};
}

}  // namespace tokenyard
