// Our side of the rows of tests/bench/speed.py. Each command prints one JSON object.
#include <hwy/targets.h>
#include <tbb/global_control.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/formats/capture.h"
#include "app/formats/scenario.h"
#include "app/reports/parts.h"
#include "core/number.h"
#include "oracle/values.h"
#include "reference/contracts/contract.h"
#include "reference/contracts/low_latency.h"
#include "sim/engine/paths.h"
#include "sim/ops/exchange/flows.h"
#include "sim/routing/placement.h"
#include "sim/step/layer.h"
#include "tests/support/namespaces.h"

namespace tokenyard::test {
namespace {

using Words = std::vector<std::string>;

constexpr Index ranks = 8;
constexpr Index experts = 256;
constexpr Index top_k = 8;
constexpr Index hidden = 7168;

double best_seconds(int tries, const std::function<void()>& work) {
  double best = INFINITY;
  for (int i = 0; i < tries; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

/// 61 different rows, over and over.
Tensor rows_of(Index rows, Index columns = hidden, DType dtype = DType::bf16) {
  const Tensor some =
      make_values(Values::realistic, dtype, {61, columns}, 0, {1, Purpose::rows, rows});
  Tensor all(dtype, {rows, columns});
  for (Index row = 0; row < rows; ++row)
    std::ranges::copy(some.view().row(row % 61).bytes(), all.view().row(row).data);
  return all;
}

Routing routing_of(Index tokens) {
  return draw_routing({}, place_in_blocks(experts, ranks), top_k, std::vector(ranks, tokens));
}

Json exchange() {
  constexpr Index tokens = 1024;
  const Routing routing = routing_of(tokens);
  const Plan plan = make_plan(routing, by_rank(ranks, experts / ranks));
  std::vector<Tensor> sent;
  std::vector<Tensor> received;
  std::vector<View> sent_views;
  std::vector<View> received_views;
  Index rows = 0;
  for (Index rank = 0; rank < ranks; ++rank) {
    sent_views.push_back(sent.emplace_back(rows_of(tokens)).view());
    received_views.push_back(received.emplace_back(rows_of(plan.received_rows(rank))).view());
    rows += plan.received_rows(rank);
  }
  const SumRule weighted = [&](Index rank, Index /*token*/, const std::vector<Contribution>& own) {
    Sum sum{DType::bf16, Sum::Step::fma};
    for (const Contribution& row : own)
      sum.terms.push_back({row.row, routing.ranks[rank].weights[plan.cell(row.slot)]});
    return sum;
  };
  const Tensor from = rows_of(rows);
  Tensor to = from;
  return {
      {"memcpy",
       best_seconds(
           7, [&] { std::memcpy(to.view().data, from.view().data, from.view().bytes().size()); })},
      {"dispatch", best_seconds(7, [&] { dispatch(plan, views_of(sent), received_views); })},
      {"plain",
       best_seconds(
           7, [&] { combine(plan, in_slot_order(DType::bf16), views_of(received), sent_views); })},
      {"weighted",
       best_seconds(7, [&] { combine(plan, weighted, views_of(received), sent_views); })}};
}

Json quantized() {
  const Tensor rows = rows_of(ranks * 1024);
  return {{"seconds", best_seconds(7, [&] { quantize(rows.view(), fp8_quantizer(false)); })}};
}

Json multiplied(Index rows, Index depth, Index columns) {
  Json seconds;
  for (const DType dtype : {DType::bf16, DType::f32}) {
    const auto a = load_matrix<float>(rows_of(rows, depth, dtype).view());
    const auto b = load_matrix<float>(rows_of(depth, columns, dtype).view());
    seconds[std::string(name_of(dtype))] = best_seconds(7, [&] { multiply(a, b); });
  }
  return seconds;
}

/// DeepEP's normal mode, or V2 with its rows in another order.
Json write_large_capture(const std::string& operation, const std::string& path) {
  constexpr Index tokens = 4096;
  const Routing routing = routing_of(tokens);
  const Plan plan = make_plan(routing, by_rank(ranks, experts / ranks));
  Capture capture{operation, {{"num_experts", experts}}, std::vector<RankCall>(ranks)};
  for (Index rank = 0; rank < ranks; ++rank) {
    Named<Tensor>& inputs = capture.ranks[rank].inputs;
    inputs["topk_idx"] = integer_tensor(DType::i64, {tokens, top_k}, routing.ranks[rank].ids);
    inputs["x"] = rows_of(operation.ends_with("combine") ? plan.received_rows(rank) : tokens);
    if (operation.ends_with("dispatch"))
      inputs["topk_weights"] =
          float_tensor(DType::f32, {tokens, top_k}, routing.ranks[rank].weights);
  }
  if (operation == "deepep.dispatch")
    capture.params.insert({{"max_tokens", tokens}, {"ranks_per_node", ranks}});
  put_expected_outputs(capture, {.adversary = 1});
  write_capture(path, capture);
  return Json::object();
}

/// The dispatch of a scenario, with a flow for each pair of ranks. With a path it also writes them
/// for SimGrid.
Json solved(const std::string& scenario_path, const std::string& solver, const std::string& path) {
  Warnings warnings;
  const Scenario scenario = read_scenario(scenario_path, {}, warnings);
  const Fabric fabric(scenario.cluster, scenario.workload.routing.seed);
  Leg leg{.payload = scenario.exchange.dispatch_format.row(scenario.model.moe_latent_size),
          .flows = per_slot(traffic_of(traffic_spec(scenario)))};
  std::erase_if(leg.flows, [](const Flow& flow) { return flow.source == flow.target; });
  FlowSet flows;
  std::vector<double> loads(fabric.resources().size());
  PathLoader(fabric, loads).add_each(leg, {&flows});
  const Rates rates = rates_of(scenario);
  std::vector<BytesPerSecond> capacities;
  for (const Resource& resource : fabric.resources()) {
    if (static_cast<std::size_t>(resource.kind) < link_kinds)
      capacities.push_back({rates.nominal[resource.kind] * resource.width});
  }
  std::vector<Seconds> ends;
  Json result = {{"seconds", best_seconds(fabric.ranks() <= 128 ? 3 : 1, [&] {
                    ends = max_min_finish_times(flows, capacities,
                                                solver == "stepped" ? default_step : 0);
                  })}};
  std::vector<double> by_rank(fabric.ranks());
  for (std::size_t flow = 0; flow < ends.size(); ++flow) {
    double& last = by_rank[leg.flows[flow].target];
    last = std::max(last, ends[flow].value);
    if (!path.empty()) result["flows"].push_back(ends[flow].value);
  }
  result["ranks"] = by_rank;
  if (path.empty()) return result;
  std::ofstream file(path);
  file.precision(17);
  for (const BytesPerSecond capacity : capacities) file << capacity.value << ' ';
  for (std::size_t flow = 0; flow < flows.count(); ++flow) {
    file << '\n' << flows.size(flow).value;
    for (const ResourceId link : flows.path(flow)) file << ' ' << link;
  }
  return result;
}

Json measure(Words words) {
  if (words.at(0) == "capture") return write_large_capture(words.at(1), words.at(2));
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  if (words.back() == "avx2") hwy::DisableTargets(HWY_AVX2 - 1);
  if (words[0] == "exchange") return exchange();
  if (words[0] == "quantize") return quantized();
  if (words[0] == "multiply")
    return multiplied(std::stol(words.at(1)), std::stol(words.at(2)), std::stol(words.at(3)));
  words.resize(4);
  return solved(words[1], words[0], words[2]);
}

}  // namespace
}  // namespace tokenyard::test

int main(int count, char** words) try {
  std::cout << tokenyard::test::measure({words + 1, words + count}).dump() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
