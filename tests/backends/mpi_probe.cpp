// The MPI backend under observation, on four ranks.
//
//   mpi-probe flip OPERATION OUTPUT   verifies a backend that is wrong in one bit of one call
//   mpi-probe one-node | throw | crash   ... that sums as on one node, or fails on one rank
//   mpi-probe bytes SCENARIO...       prints "phase source target bytes" for the rows given to MPI
#include <mpi.h>

#include <csignal>
#include <iostream>
#include <utility>

#include "app/verify.h"
#include "backends/mpi/launch.h"
#include "io/scenario_reader.h"
#include "oracle/values.h"

namespace tokenyard {
namespace {

using Words = std::vector<std::string>;

std::vector<Index> row_bytes_to(max_verify_ranks);

class Faulty final : public Backend {
 public:
  explicit Faulty(Words fault) : fault_(std::move(fault)) {}

  Description describe() const override { return sound_->describe(); }
  void open(Group& group, const Params& params) override {
    group_ = &group;
    sound_->open(group, params);
  }
  void close() override { sound_->close(); }

  void call(Index handle, std::string_view operation, const Params& params,
            const Named<ConstView>& inputs, const Named<View>& outputs) override {
    Params seen = params;
    if (fault_[0] == "one-node") seen["ranks_per_node"] = group_->size();
    if (fault_[0] == "throw" && group_->rank() == 2) throw std::runtime_error("out of luck");
    if (fault_[0] == "crash" && group_->rank() == 2) std::raise(SIGKILL);
    sound_->call(handle, operation, seen, inputs, outputs);
    if (fault_[0] == "flip" && operation == fault_.at(1) && group_->rank() == 2 &&
        !std::exchange(flipped_, true)) {
      outputs.at(fault_.at(2)).bytes()[0] ^= std::byte{1};
    }
  }

 private:
  Words fault_;
  std::unique_ptr<Backend> sound_ = make_backend("mpi");
  Group* group_ = nullptr;
  bool flipped_ = false;
};

void print_bytes(Group& group, const std::string& phase) {
  const auto gathered = gather(group, std::as_bytes(std::span(row_bytes_to)));
  for (Index source = 0; source < std::ssize(gathered); ++source) {
    const ConstView sent{gathered[source].data(), DType::i64, {group.size()}};
    for (Index target = 0; target < group.size(); ++target) {
      std::cout << phase << ' ' << source << ' ' << target << ' ' << sent.as<Index>()[target]
                << '\n';
    }
  }
  std::ranges::fill(row_bytes_to, 0);
}

RunResult exchange_once(Group& group, const Scenario& scenario) {
  const Model& model = scenario.model;
  const Index tokens = scenario.tokens_per_rank;
  const Index most = group.size() * tokens;
  const RankRouting own =
      draw_routing(scenario.routing, place_in_blocks(model.experts, group.size()), model.top_k,
                   std::vector(group.size(), tokens))
          .ranks[group.rank()];
  const Params params = {{"num_experts", model.experts}, {"ranks_per_node", group.size()}};
  Named<Tensor> tensors = {{"topk_idx", matrix_of(own.ids, DType::i64, model.top_k)},
                           {"topk_weights", matrix_of(own.weights, DType::f32, model.top_k)},
                           {"tokens", {DType::bf16, {tokens, model.hidden}}},
                           {"recv_tokens", {DType::bf16, {most, model.hidden}}},
                           {"expert_tokens", {DType::bf16, {most, model.hidden}}},
                           {"recv_topk_idx", {DType::i64, {most, model.top_k}}},
                           {"recv_topk_weights", {DType::f32, {most, model.top_k}}},
                           {"expert_counts", {DType::i32, {model.experts / group.size()}}},
                           {"recv_total", {DType::i32, {1}}}};
  Named<View> views;
  for (auto& [name, tensor] : tensors) views[name] = tensor.view();
  const auto backend = make_backend("mpi");
  backend->open(group, params);
  for (const std::string phase : {"dispatch", "combine"}) {
    backend->call(0, "nccl-ep." + phase, params, {views.begin(), views.end()}, views);
    print_bytes(group, phase);
  }
  backend->close();
  return {};
}

int probe(const Words& words) {
  if (words.at(0) != "bytes") {
    Faulty backend(words);
    return verify(backend, {}, words);
  }
  Words warnings;
  const Scenario scenario = read_scenario(words.at(1), {words.begin() + 2, words.end()}, warnings);
  return run_on_ranks(scenario.cluster.ranks(), words,
                      [&](Group& group) { return exchange_once(group, scenario); })
      .status;
}

}  // namespace
}  // namespace tokenyard

// MPI's profiling interface: this takes the place of the library's function.
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int target, int tag, MPI_Comm group,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  if (tag == static_cast<int>(tokenyard::Cargo::rows)) {
    tokenyard::row_bytes_to.at(target) += tokenyard::Index{count} * size;
  }
  return PMPI_Isend(data, count, type, target, tag, group, request);
}

int main(int count, char** words) try {
  return tokenyard::probe({words + 1, words + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
