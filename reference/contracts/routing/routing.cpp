#include "reference/contracts/routing/routing.h"

#include "reference/contracts/registry.h"

namespace tokenyard::reference::routing {

Contract contract() {
  constexpr auto no_rank = Operation::Scope::no_rank;
  return {{{"routing.softmax_topk", softmax_topk, no_rank},
           {"routing.deepseek_v3", deepseek_v3, no_rank},
           {"routing.deepseek_v2", deepseek_v2, no_rank},
           {"routing.megatron_topk", megatron_topk, no_rank},
           {"routing.capacity", capacity, no_rank},
           {"routing.gshard", gshard, no_rank},
           {"routing.expert_choice", expert_choice, no_rank},
           {"routing.eplb", eplb, no_rank}}};
}

}  // namespace tokenyard::reference::routing
