// Weights and tokens for a whole layer. A token's logits are some of its own columns, so that a
// case can steer its routing, and keep it away from ties.
#pragma once

#include "oracle/case_context.h"

namespace tokenyard::oracle::layer_cases {

/// The same in each round of one kind. An order-proof round has one entry in each column of a
/// matrix, so its products are exact and each slot writes to columns that are mostly its own.
Named<Tensor> weights_for(const CaseContext& context, DType dtype);

/// As near to the case's routing as the layer's groups and biases allow.
Tensors tokens_for(const CaseContext& context, const Named<Tensor>& weights, DType dtype);

/// The column that holds each expert's logit.
std::vector<Index> logit_columns(const CaseContext& context);

}  // namespace tokenyard::oracle::layer_cases
