// What a library needs in order to run a shape: its buffers, and its limits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/view.h"

namespace tokenyard::reference {

/// Every count is positive.
struct ExchangeShape {
  Index ranks = 1;
  Index ranks_per_domain = ranks;  ///< Of NVLink.
  Index experts = ranks;
  Index top_k = 1;
  Index hidden = 1;
  Index intermediate = 1;
  Index tokens_per_rank = 1;  ///< The most that any rank may have.
  /// The most rows that a rank may receive, where the caller chooses. If unset, the worst case.
  std::optional<Index> max_recv = {};
  Index gpu_sms = 132;            ///< An H100's.
  std::optional<Index> sms = {};  ///< The exchange's budget. If unset, the library's default.
  DType dispatch_dtype = DType::bf16;
  DType combine_dtype = DType::bf16;
  bool combines = true;  ///< Otherwise only the limits of dispatch count.

  Index local_experts() const { return divide_up(experts, ranks); }
  Index domain_size() const { return std::min(ranks_per_domain, ranks); }
  Index domains() const { return divide_up(ranks, domain_size()); }
  Index dispatch_row_bytes() const { return divide_up(hidden * bits_of(dispatch_dtype), 8); }
};

struct Constraint {
  std::string quantity;  ///< "the hidden size"
  std::string must_be;   ///< "a multiple of 8"
  std::string value;
  bool holds = true;
};

Constraint at_least(std::string quantity, Index value, Index least);
Constraint at_most(std::string quantity, Index value, Index most);
Constraint multiple(std::string quantity, Index value, Index factor);
Constraint one_of(std::string quantity, Index value, const std::vector<Index>& allowed);
Constraint one_of(std::string quantity, DType value, const std::vector<DType>& allowed);

struct Buffer {
  std::string name;
  Index bytes = 0;  ///< On each rank.
};

struct Requirements {
  std::string library;  ///< "DeepEP's normal mode"
  std::vector<Constraint> constraints = {};
  std::vector<Buffer> buffers = {};

  Requirements& add(const std::vector<Constraint>& more);
  /// Of all buffers.
  Index bytes() const;
  /// One sentence for each limit that does not hold.
  std::vector<std::string> broken() const;
  /// Throws InputError with the first of those.
  void enforce() const;
};

}  // namespace tokenyard::reference
