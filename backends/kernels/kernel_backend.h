// Included once by each system's source file; see kernels.h.
#pragma once

#include <map>

#include "backends/kernels/deepep.h"
#include "backends/kernels/flashinfer.h"
#include "backends/kernels/mindspeed.h"
#include "backends/kernels/nccl_ep.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM {

class KernelBackend final : public Backend {
 public:
  explicit KernelBackend(Group& group) : group_(group), system_(group) {
    for (const auto& contract :
         {nccl_ep::served(), deepep::served(), flashinfer::served(), mindspeed::served()}) {
      served_.insert(served_.end(), contract.begin(), contract.end());
    }
  }

  Description describe() const override {
    Description description{System::name, system_.runs_on(), {}};
    for (const Served& operation : served_) description.operations.emplace_back(operation.name);
    return description;
  }

  DeviceMemory* device_memory() override { return System::has_own_memory ? &system_ : nullptr; }

  void open(const Params& /*params*/) override {}

  void call(Index handle, std::string_view operation, const Params& params,
            const Named<ConstView>& inputs, const Named<View>& outputs) override {
    const Served found = find_named(served_, operation, "operation");
    found.run({system_, group_, params, inputs, outputs, routes_[handle]});
  }

  void close() override { routes_.clear(); }

 private:
  Group& group_;
  System system_;
  std::vector<Served> served_;
  std::map<Index, std::optional<Route>> routes_;
};

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM
