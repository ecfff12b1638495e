// The host's backend under observation.
//
//   mpi-probe FAULT CASE FOLDER   verifies a backend that misbehaves on rank 2 of 4
//   mpi-probe bytes SCENARIO...   prints "phase source target bytes" for the rows given to MPI
#include <mpi.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <utility>

#include "app/commands/verify.h"
#include "app/formats/scenario.h"
#include "backends/launch.h"
#include "core/number.h"
#include "tests/support/namespaces.h"

namespace tokenyard::test {
namespace {

using Words = std::vector<std::string>;

std::vector<Index> row_bytes_to(max_verify_ranks);

class Faulty final : public Backend {
 public:
  Faulty(Words fault, Group& group)
      : fault_(std::move(fault)), rank_(group.rank()), sound_(make_built_in("mpi", group)) {}

  Description describe() const override { return sound_->describe(); }
  void open(const Params& params) override { sound_->open(params); }
  void close() override { sound_->close(); }

  void call(Index handle, std::string_view operation, const Params& params,
            const Named<ConstView>& inputs, const Named<View>& outputs) override {
    const auto is = [&](const char* name) { return fault_[0] == name && rank_ == 2; };
    if (is("throw")) throw std::runtime_error("out of <luck> & \x01time");
    if (is("crash")) std::raise(SIGKILL);
    if (is("exit")) _exit(0);
    if (is("hang")) {
      fork();  // What a backend starts must end with it.
      std::cerr << "pid " << getpid() << '\n';
      for (;;) pause();
    }
    if (is("compile") && !std::exchange(has_compiled_, true)) {
      // For longer than the time limit.
      if (fork() == 0) {
        prctl(PR_SET_NAME, "nvcc");
        _exit(static_cast<int>(sleep(4)));
      }
      wait(nullptr);
    }
    if (is("empty-sender") && inputs.at("topk_idx").rows() == 0) return;
    sound_->call(handle, operation, params, inputs, outputs);
    const View& first = outputs.begin()->second;
    if (is("overrun")) first.data[first.bytes().size()] = std::byte{0};
    if (is("write-input")) const_cast<std::byte*>(inputs.at("tokens").data)[0] ^= std::byte{1};
  }

 private:
  Words fault_;
  Index rank_;
  bool has_compiled_ = false;
  std::unique_ptr<Backend> sound_;
};

/// To standard error, where a rank's output goes.
void print_bytes(Group& group, const std::string& phase) {
  const std::vector<std::byte> gathered = all_gather(group, std::as_bytes(std::span(row_bytes_to)));
  const ConstView sent{gathered.data(), DType::i64, {group.size(), max_verify_ranks}};
  for (Index source = 0; group.rank() == 0 && source < group.size(); ++source) {
    for (Index target = 0; target < group.size(); ++target) {
      std::cerr << phase << ' ' << source << ' ' << target << ' '
                << sent.row(source).as<Index>()[target] << '\n';
    }
  }
  std::ranges::fill(row_bytes_to, 0);
}

void exchange_once(Group& group, const Scenario& scenario) {
  const Model& model = scenario.model;
  const Index tokens = scenario.workload.tokens_per_rank;
  const Index most = group.size() * tokens;
  const RankRouting own =
      draw_routing(scenario.workload.routing, place_in_blocks(model.experts, group.size()),
                   model.top_k, std::vector(group.size(), tokens))
          .ranks[group.rank()];
  const Params params = {
      {"num_experts", model.experts}, {"ranks_per_node", group.size()}, {"layout", "flat"}};
  Named<Tensor> tensors = {
      {"topk_idx", integer_tensor(DType::i64, {tokens, model.top_k}, own.ids)},
      {"topk_weights", float_tensor(DType::f32, {tokens, model.top_k}, own.weights)},
      {"tokens", {DType::bf16, {tokens, model.moe_latent_size}}},
      {"recv_tokens", {DType::bf16, {most, model.moe_latent_size}}},
      {"expert_tokens", {DType::bf16, {most, model.moe_latent_size}}},
      {"recv_topk_idx", {DType::i64, {most, model.top_k}}},
      {"recv_topk_weights", {DType::f32, {most, model.top_k}}},
      {"expert_counts", {DType::i32, {model.experts / group.size()}}},
      {"recv_total", {DType::i32, {1}}}};
  Named<View> views;
  for (auto& [name, tensor] : tensors) views[name] = tensor.view();
  const auto backend = make_built_in("mpi", group);
  backend->open(params);
  for (const std::string phase : {"dispatch", "combine"}) {
    backend->call(0, "nccl-ep." + phase, params, {views.begin(), views.end()}, views);
    print_bytes(group, phase);
  }
  backend->close();
}

int probe(const Words& words) {
  if (words.at(0) != "bytes") {
    const VerifyRequest request{.backend = "probe",
                                .only = {"nccl-ep/flat/" + words.at(1)},
                                .ranks_per_node = 4,
                                .time_limit = 3,
                                .save_to = words.at(2),
                                .junit = words.at(2) + "/junit.xml"};
    return verify(
        {[&](Group& group) { return std::make_unique<Faulty>(words, group); }, usual_launcher()},
        request, words);
  }
  Words warnings;
  const Scenario scenario = read_scenario(words.at(1), {words.begin() + 2, words.end()}, warnings);
  return run_on_ranks(mpi_launcher(), scenario.cluster.ranks(), 60, words,
                      [&](Group& group, const RankStatusTable&) { exchange_once(group, scenario); })
      .status;
}

}  // namespace
}  // namespace tokenyard::test

// MPI's profiling interface: this takes the place of the library's function.
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int target, int tag, MPI_Comm group,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  if (tag == static_cast<int>(tokenyard::backends::MessageTag::rows)) {
    tokenyard::test::row_bytes_to.at(target) += tokenyard::Index{count} * size;
  }
  return PMPI_Isend(data, count, type, target, tag, group, request);
}

int main(int count, char** words) try {
  return tokenyard::test::probe({words + 1, words + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
