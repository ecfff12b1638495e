#pragma once

#include <vector>

#include "backends/group.h"
#include "backends/kernels/kernels.h"
#include "core/view.h"

namespace tokenyard {

/// One rank's part in an exchange that sends one copy of a token to each rank that holds one of its
/// experts. Received rows lie in the order of their senders. All ranks make each call together.
class Route {
 public:
  /// `ids` is I64 [tokens, top_k]. Ranks tell each other their counts.
  Route(Group& group, const ConstView& ids, Index local_experts);

  Index received_rows() const { return received_starts_.back(); }
  kernels::Copies copies() const { return {scan_.data(), tokens_}; }

  /// Sends each token's row out, into the first rows of `received`.
  void send(Cargo cargo, const ConstView& tokens, const View& received) const;

  /// Sends the first rows of `received` back. Returns this rank's, in the order of `copies`.
  std::vector<kernels::Bf16> send_back(const ConstView& received) const;

 private:
  void check_room(const ConstView& received) const;

  Group* group_;
  Index tokens_;
  std::vector<Index> scan_;
  // The first row for each rank, and the total.
  std::vector<Index> sent_starts_ = {0};
  std::vector<Index> received_starts_ = {0};
};

}  // namespace tokenyard
