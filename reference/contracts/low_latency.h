// What NCCL EP's low-latency mode has in common with DeepEP's.
#pragma once

#include "reference/arithmetic/quantize.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference {

constexpr Index fp8_block = 128;

/// DeepEP's `calculate_fp8_scales`. `round_scale` makes each scale a power of two.
Quantizer fp8_quantizer(bool round_scale);

/// The outputs `codes` and `scales`: the tokens, quantised and then sent. `packed` makes the scales
/// UE8M0.
void send_fp8_rows(Call& call, const Plan& plan, const Views& tokens, bool round_scale, bool packed,
                   const std::string& codes, const std::string& scales);

/// The output `name`: each token's rows times the input `topk_weights`, by FMA in slot order.
void sum_weighted_rows(Call& call, const Plan& plan, const std::string& name,
                       const Views& received);

}  // namespace tokenyard::reference
