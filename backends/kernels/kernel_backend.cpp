#include "backends/kernels/kernel_backend.h"

#include <array>
#include <map>
#include <utility>

#include "backends/kernels/route.h"

namespace tokenyard {
namespace {

struct Call {
  const Route& route;
  Index rank;
  Index ranks;
  Index ranks_per_node;
  Index local_experts;
  const Named<ConstView>& inputs;
  const Named<View>& outputs;

  const ConstView& in(std::string_view name) const { return required(inputs, name); }
  const View& out(std::string_view name) const { return required(outputs, name); }
};

/// The rows of `name`, as they arrive.
template <class T>
std::vector<T> send_routing(const Call& call, std::string_view name) {
  const ConstView& rows = call.in(name);
  std::vector<T> received(call.route.received_rows() * rows.row_size());
  call.route.send(Cargo::routing, rows,
                  {std::as_writable_bytes(std::span(received)).data(),
                   rows.dtype,
                   {call.route.received_rows(), rows.row_size()}});
  return received;
}

void dispatch(const Call& call) {
  call.route.send(Cargo::rows, call.in("tokens"), call.out("recv_tokens"));
  const std::vector<Index> ids = send_routing<Index>(call, "topk_idx");
  const std::vector<float> weights = send_routing<float>(call, "topk_weights");
  const View& local_ids = call.out("recv_topk_idx");
  const Index received = call.route.received_rows();
  kernels::launch(local_ids.rows(),
                  kernels::ListLocalExperts{ids.data(), weights.data(), received,
                                            local_ids.row_size(), call.rank * call.local_experts,
                                            call.local_experts, local_ids.as<Index>().data(),
                                            call.out("recv_topk_weights").as<float>().data()});
  kernels::launch(call.local_experts,
                  kernels::CountRows{local_ids.as<Index>().data(), received * local_ids.row_size(),
                                     call.out("expert_counts").as<std::int32_t>().data()});
  call.out("recv_total").as<std::int32_t>()[0] = static_cast<std::int32_t>(received);
}

void sum(const Call& call, const ConstView& received, const View& tokens) {
  const std::vector<kernels::Bf16> returned = call.route.send_back(received);
  kernels::launch(
      tokens.size(),
      kernels::SumByNode{call.route.copies(), returned.data(), tokens.row_size(),
                         call.rank / call.ranks_per_node, call.ranks / call.ranks_per_node,
                         call.ranks_per_node, tokens.as<kernels::Bf16>().data()});
}

void combine(const Call& call) { sum(call, call.in("expert_tokens"), call.out("tokens")); }

void dispatch_backward(const Call& call) {
  sum(call, call.in("grad_recv_tokens"), call.out("grad_tokens"));
}

void combine_backward(const Call& call) {
  call.route.send(Cargo::rows, call.in("grad_tokens"), call.out("grad_expert_tokens"));
}

struct Served {
  std::string_view name;
  void (*run)(const Call&);
};

constexpr std::array served = {
    Served{"nccl-ep.dispatch", dispatch},
    Served{"nccl-ep.combine", combine},
    Served{"nccl-ep.dispatch_backward", dispatch_backward},
    Served{"nccl-ep.combine_backward", combine_backward},
};

class KernelBackend final : public Backend {
 public:
  explicit KernelBackend(std::string name) : name_(std::move(name)) {}

  Description describe() const override {
    Description description{name_, {}};
    for (const Served& operation : served) description.operations.emplace_back(operation.name);
    return description;
  }

  void open(Group& group, const Params& /*params*/) override { group_ = &group; }

  void call(Index handle, std::string_view operation, const Params& params,
            const Named<ConstView>& inputs, const Named<View>& outputs) override {
    const Index local_experts = param<Index>(params, "num_experts") / group_->size();
    const Route& route =
        routes_.try_emplace(handle, *group_, required(inputs, "topk_idx"), local_experts)
            .first->second;
    const Served found = find_named(served, operation, "operation");
    found.run({route, group_->rank(), group_->size(), param<Index>(params, "ranks_per_node"),
               local_experts, inputs, outputs});
  }

  void close() override { routes_.clear(); }

 private:
  std::string name_;
  Group* group_ = nullptr;
  std::map<Index, Route> routes_;
};

}  // namespace

std::unique_ptr<Backend> make_kernel_backend(std::string name) {
  return std::make_unique<KernelBackend>(std::move(name));
}

}  // namespace tokenyard
