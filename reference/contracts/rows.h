// The steps that the contracts of an exchange share. Their symbols are t tokens with K slots each,
// and n received rows.
#pragma once

#include "reference/contracts/call.h"
#include "reference/contracts/requirements.h"
#include "reference/exchange/exchange.h"
#include "reference/exchange/row_order.h"

namespace tokenyard::reference {

constexpr Index max_capture_top_k = 256;

/// The parameter `name`, which counts the experts, divided by the ranks.
Index read_local_experts(Call& call, std::string_view name = "num_experts");

/// The parameter `ranks_per_node`, which must divide the ranks.
Index read_node_size(Call& call);

/// The ids in the input `name`, [t, K].
Routing read_routing(Call& call, std::string_view name, DType dtype = DType::i64,
                     Index max_tokens = max_width);

/// For a library that cannot take one expert twice in a token.
void require_distinct_ids(const Routing& routing);

/// Makes the plan, and sets the symbol `rows` to each rank's received rows.
Plan plan_rows(Call& call, const Routing& routing, const Layout& layout,
               const std::string& rows = "n");

/// The output `name`: each received row holds its token's row of `tokens`, and padding is zero.
void send_rows(Call& call, const Plan& plan, const std::string& name, const Views& tokens);

/// The output `name`, [received rows]: the element of `slots`, F32 [t, K], that each row is for.
void send_slots(Call& call, const Plan& plan, const std::string& name, const Views& slots);

/// Fills in `Expected::sums` of an output that was worked out in another way.
void describe_sums(Call& call, const Plan& plan, const SumRule& rule, std::string_view name,
                   const Views& received);

/// The output `name`, [t, H]: the combine of the matrices `received`.
void sum_rows(Call& call, const Plan& plan, const SumRule& rule, const std::string& name,
              const Views& received);

/// Sends each of the outputs `names`, which has one row for each received row, through
/// `follow_order`, after the clues in `first`.
void follow_outputs(Call& call, Plan& plan, Index rank, const std::vector<std::string>& names,
                    const RowKind& kind = {}, std::vector<RowEvidence> first = {});

/// Gives each of these outputs `rows` rows, of which those past its own are unspecified. `what` is
/// the name of that number.
void set_row_count(Call& call, const std::vector<std::string>& names, Index rows,
                   std::string_view what);

/// Makes the padding of such an output unspecified.
void leave_padding_open(Call& call, const Plan& plan, std::string_view name);

/// The same, and gives the output an axis for the segments, which must have equal room.
void split_segments(Call& call, const Plan& plan, std::string_view name);

/// Tensors of such a shape, as matrices of received rows.
Views joined_segments(Views views);

/// The rows of each segment, each count rounded up to a multiple of `alignment`.
std::vector<Index> segment_rows(const Plan& plan, Index rank, Index alignment = 1);

/// For each received row, its sender's rank x `stride` + its token; -1 for padding.
std::vector<Index> token_numbers(const Plan& plan, Index rank, Index stride);

std::vector<Index> running_totals(std::vector<Index> counts);

/// For limits that only reflect what the kernels were built for, so that the answer still stands.
void warn_of_limits(Call& call, const Requirements& requirements);

}  // namespace tokenyard::reference
