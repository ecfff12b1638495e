#include "oracle/case_context.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/number.h"
#include "oracle/cases/registry.h"
#include "oracle/values.h"

namespace tokenyard::oracle {

std::span<const Variant> variants() {
  static const std::vector<Variant> all = [] {
    std::vector<Variant> made;
    for (const bool routed : {true, false}) {
      for (const auto own : registered_cases) {
        std::ranges::copy_if(own(), std::back_inserter(made),
                             [&](const Variant& v) { return v.is_routed() == routed; });
      }
    }
    return made;
  }();
  return all;
}

Params params_of(const TestCase& test_case) {
  const Variant variant = find_named(variants(), test_case.variant, "variant");
  Params params = variant.params;
  if (variant.sizes != nullptr) params.merge(variant.sizes(test_case));
  return params;
}

Recorded CaseContext::call(const std::string& operation, Named<Tensors> inputs, Params more) const {
  more.merge(params_of(test_case));
  Capture capture{operation, std::move(more), std::vector<RankCall>(test_case.ranks)};
  for (auto& [name, tensors] : inputs) {
    for (std::size_t rank = 0; rank < tensors.size(); ++rank) {
      (tensors.size() == capture.ranks.size() ? capture.ranks[rank] : capture.common).inputs[name] =
          std::move(tensors[rank]);
    }
  }
  return make_call(test_case.rounds[round].handle, std::move(capture));
}

Recorded CaseContext::call_once(const std::string& operation, Named<Tensor> inputs,
                                Params params) const {
  return make_call(test_case.rounds[round].handle,
                   {operation, std::move(params), {{std::move(inputs)}}});
}

Tensors CaseContext::on_ranks(const std::function<Tensor(Index)>& make) const {
  Tensors all(test_case.ranks);
  for (Index rank = 0; rank < test_case.ranks; ++rank) all[rank] = make(rank);
  return all;
}

Tensors CaseContext::ids(DType dtype, const std::vector<Index>& unused) const {
  return on_ranks([&](Index rank) {
    std::vector<Index> own = test_case.ids[test_case.rounds[round].handle][rank];
    for (std::size_t slot = 0; slot < own.size(); ++slot) {
      if (own[slot] < 0) own[slot] = unused[slot % unused.size()];
    }
    return integer_tensor(dtype, {tokens(rank), test_case.top_k}, own);
  });
}

Tensors CaseContext::weights(DType dtype) const {
  return on_ranks([&](Index rank) {
    Random random(test_case.seed, Purpose::weights, round, rank);
    std::vector<float> own(tokens(rank) * test_case.top_k);
    const bool whole = test_case.rounds[round].values == Values::order_proof;
    for (float& weight : own) weight = whole ? std::ceil(2 * random.unit()) : random.unit();
    constexpr std::array odd = {0.0F, -1.0F, 0x1p-12F, 48.0F, 1.0F};
    if (test_case.has("odd-weights")) {
      for (float& weight : own) weight *= odd.at(random.below(odd.size()));
    }
    return float_tensor(dtype, {tokens(rank), test_case.top_k}, own);
  });
}

Tensor CaseContext::values(DType dtype, const Shape& shape, Index use, Index rank) const {
  return make_values(test_case.rounds[round].values, dtype, shape, rank,
                     {test_case.seed, Purpose::rows, 4096 * round + use, rank});
}

Tensor CaseContext::plain(DType dtype, const Shape& shape, Index use, float scale) const {
  std::vector<float> all = load(make_values(Values::realistic, DType::f32, shape, 0,
                                            {test_case.seed, Purpose::rows, 4096 * round + use, -1})
                                    .view());
  for (float& value : all) value *= scale;
  return float_tensor(dtype, shape, all);
}

Tensors CaseContext::token_rows(DType dtype, Index use) const {
  return on_ranks(
      [&](Index rank) { return values(dtype, {tokens(rank), test_case.hidden}, use, rank); });
}

Tensors CaseContext::results(const Capture& sent, std::string_view name, DType dtype,
                             Index use) const {
  return on_ranks([&](Index rank) {
    const ConstView received = required(sent.ranks[rank].outputs, name).view();
    const Index count = received.size() / test_case.hidden;
    const ConstView rows{received.data, received.dtype, {count, test_case.hidden}};
    std::vector<Index> real;
    for (Index row = 0; row < count; ++row) {
      const auto bytes = rows.row(row).bytes();
      const bool is_blank = (bytes[0] == reference::poison || bytes[0] == std::byte{0}) &&
                            std::ranges::equal(bytes.subspan(1), bytes.first(bytes.size() - 1));
      if (!is_blank) real.push_back(row);
    }
    const Tensor fresh = values(dtype, {std::ssize(real), test_case.hidden}, use, rank);
    Tensor made(dtype, rows.shape);
    std::ranges::fill(made.view().bytes(), std::byte{0xFF});
    for (Index i = 0; i < std::ssize(real); ++i)
      std::ranges::copy(fresh.view().row(i).bytes(), made.view().row(real[i]).data);
    made.reshape(received.shape);
    return made;
  });
}

Tensors outputs_of(const Capture& capture, std::string_view name) {
  Tensors all;
  all.reserve(capture.ranks.size());
  for (const RankCall& rank : capture.ranks) all.push_back(required(rank.outputs, name));
  return all;
}

}  // namespace tokenyard::oracle
