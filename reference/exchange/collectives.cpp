#include "reference/exchange/collectives.h"

#include <algorithm>

#include "core/number.h"
#include "core/parallel.h"

namespace tokenyard::reference {
namespace {

void add_integers(std::span<const ConstView> inputs, const View& output) {
  std::vector<Index> sums(output.size());
  for (const ConstView& input : inputs) {
    std::ranges::transform(sums, load_integers(input), sums.begin(), std::plus{});
  }
  store_integers(sums, output);
}

}  // namespace

void allreduce(std::span<const ConstView> inputs, const ReductionOrder& order,
               const Reduction& reduction, std::span<const View> outputs) {
  const Index ranks = std::ssize(inputs);
  const Index size = inputs[0].size();
  const auto reduce = [&](Index start, Index first, Index count, const View& output) {
    std::vector<Sum::Term> terms;
    for (Index step = 0; step < ranks; ++step) {
      const Index ascending = step == 0 ? start : step - (step <= start ? 1 : 0);
      terms.push_back(
          {inputs[order.ring ? (start + step) % ranks : ascending].slice(first, count)});
    }
    store(evaluate(reduction(std::move(terms)), count), output.slice(first, count));
  };
  if (!is_floating(inputs[0].dtype)) {
    add_integers(inputs, outputs[0]);
  } else if (order.slice > 0) {
    for_each_index(divide_up(size, order.slice), [&](Index slice) {
      const Index first = slice * order.slice;
      reduce(slice % ranks, first, std::min(order.slice, size - first), outputs[0]);
    });
  } else {
    for_each_index(ranks, [&](Index rank) { reduce(rank, 0, size, outputs[rank]); });
    return;
  }
  for (const View& output : outputs.subspan(1)) std::ranges::copy(outputs[0].bytes(), output.data);
}

void allgather(std::span<const ConstView> inputs, std::span<const View> outputs) {
  for (const View& output : outputs) {
    std::byte* next = output.data;
    for (const ConstView& input : inputs) next = std::ranges::copy(input.bytes(), next).out;
  }
}

}  // namespace tokenyard::reference
