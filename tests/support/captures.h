// Builds captures, and reads what the reference makes of them.
#pragma once

#include "core/number.h"
#include "oracle/compare.h"
#include "reference/contracts/contract.h"
#include "tests/support/namespaces.h"
#include "tests/support/support.h"

namespace tokenyard::test {

using Floats = std::vector<float>;
using Tensors = std::vector<Tensor>;  ///< One for each rank.

/// Row by row. Integers are given as floats too.
Tensor table(DType dtype, Index columns, const Floats& values);
Tensor list(DType dtype, const Floats& values);

/// Seeded, and bell-shaped with about this standard deviation.
Tensor noise(DType dtype, const Shape& shape, Index seed, float deviation = 1);

/// Seeded rows of distinct ids, of which about one in `masked` is -1; none if that is 0.
Tensor random_ids(Index tokens, Index top_k, Index experts, Index seed, Index masked = 0,
                  DType dtype = DType::i64);

/// An input with one tensor is common to all ranks.
Capture call_of(const std::string& operation, Index ranks, Params params,
                const Named<Tensors>& inputs);

/// With the reference's outputs.
Capture answered(Capture capture);

Tensor& output(Capture& capture, const std::string& name, Index rank = 0);
Tensors outputs(const Capture& capture, const std::string& name);
/// All of an output, or its first `count` values.
Floats values(const Capture& capture, const std::string& name, Index rank = 0, Index count = -1);

/// The first difference, or "none".
doctest::String difference(const Capture& capture);
/// Why the reference refuses the inputs, or "no error".
doctest::String refusal(const Capture& capture);

/// Takes the tensor for a list of `rows_in_all` rows, whatever its shape.
void swap_rows(Tensor& tensor, Index a, Index b, Index rows_in_all);
void set(Tensor& tensor, Index element, float value);

/// Seeded and quantised, before their transform.
Named<Tensors> mega_moe_weights(Index experts, Index hidden, Index intermediate, Index seed);

/// Of `mega-moe.forward`, with seeded inputs.
Capture mega_moe_call(const std::vector<Index>& token_counts, Index local_experts, Index slots,
                      Index hidden, Index intermediate);

/// Seeded inputs for every operation, with its main variants.
const std::vector<Capture>& sample_calls();

}  // namespace tokenyard::test
