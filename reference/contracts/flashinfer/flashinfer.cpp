#include "reference/contracts/flashinfer/flashinfer.h"

#include <algorithm>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/registry.h"

namespace tokenyard::reference::flashinfer {

Contract contract() {
  return {{{"flashinfer-mnnvl.target_rank", target_rank, Operation::Scope::no_rank},
           {"flashinfer-mnnvl.prepare_indices", prepare_indices},
           {"flashinfer-mnnvl.local_gather", local_gather},
           {"flashinfer-mnnvl.prepare", prepare},
           {"flashinfer-mnnvl.comm", comm},
           {"flashinfer-mnnvl.alltoallv", alltoallv},
           {"flashinfer-mnnvl.combine", combine}},
          {{"flashinfer-mnnvl.alltoallv", requirements}}};
}

Requirements prepare_limits(Index ranks, Index experts, Index slots, Index top_k) {
  return {"FlashInfer",
          {multiple("the expert count", experts, 4), multiple("the slot count", slots, 4),
           multiple("the slot count", slots, ranks), at_most("top-k", top_k, 32),
           at_most("the rank count", ranks, 128)}};
}

Requirements gathered_limits(Index ranks, Index experts, Index top_k) {
  return {"FlashInfer",
          {at_most("top-k", top_k, std::min<Index>(experts, 32)),
           at_most("the rank count", ranks, 1024)}};
}

Requirements row_limits(Index row_bytes) {
  return {"FlashInfer",
          {multiple("the bytes of a row", row_bytes, 16),
           at_most("the bytes of a row", row_bytes, 245'760)}};
}

Requirements requirements(const ExchangeShape& shape) {
  const Index usable_sms = std::min(shape.sms.value_or(shape.gpu_sms), shape.gpu_sms);
  const Index blocks_per_channel = 2 * divide_up(shape.ranks, 8);
  const Index channels = std::max<Index>(1, usable_sms / 2 / blocks_per_channel);
  const Index combine_bytes = shape.hidden * bits_of(shape.combine_dtype) / 8;
  Requirements all = prepare_limits(shape.ranks, shape.experts, shape.experts, shape.top_k);
  all.add(row_limits(shape.dispatch_row_bytes()).constraints);
  if (combine_bytes != shape.dispatch_row_bytes()) all.add(row_limits(combine_bytes).constraints);
  all.add({one_of("the type of combine", shape.combine_dtype, wide_floats),
           one_of("the count of NVLink domains", shape.domains(), {1}),
           at_least("the usable SMs", usable_sms, blocks_per_channel)});
  all.buffers = {{"comm", shape.ranks * channels * ((2 << 20) + 256)},
                 {"prepare", shape.ranks * ((1 << 20) + 256)}};
  return all;
}

std::vector<Index> part_starts(const ConstView& cumsum, Index most, const std::string& what) {
  std::vector<Index> starts = load_integers(cumsum);
  starts.insert(starts.begin(), 0);
  require(std::ranges::is_sorted(starts), "{} is not a running total, since it falls", what);
  require(starts.back() <= most, "{} ends at {}, but there are only {} entries to count", what,
          starts.back(), most);
  return starts;
}

}  // namespace tokenyard::reference::flashinfer
