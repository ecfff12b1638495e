#include "backends/kernels/route.h"

#include <fmt/format.h>

#include <numeric>

#include "core/error.h"

namespace tokenyard {
namespace {

template <class Byte>
std::vector<std::span<Byte>> by_rank(Byte* rows, const std::vector<Index>& starts,
                                     Index row_bytes) {
  std::vector<std::span<Byte>> parts;
  for (std::size_t rank = 1; rank < starts.size(); ++rank) {
    parts.emplace_back(rows + starts[rank - 1] * row_bytes, rows + starts[rank] * row_bytes);
  }
  return parts;
}

}  // namespace

Route::Route(Group& group, const ConstView& ids, Index local_experts)
    : group_(&group), tokens_(ids.rows()), scan_(group.size() * tokens_ + 1) {
  kernels::launch(group.size() * tokens_,
                  kernels::MarkCopies{ids.as<Index>().data(), tokens_, ids.row_size(),
                                      local_experts, scan_.data()});
  std::exclusive_scan(scan_.begin(), scan_.end(), scan_.begin(), Index{0});

  std::vector<Index> counts;
  for (Index rank = 0; rank < group.size(); ++rank) {
    sent_starts_.push_back(copies().row(rank + 1, 0));
    counts.push_back(sent_starts_[rank + 1] - sent_starts_[rank]);
  }
  for (const Index count : all_to_all(group, Cargo::routing, counts)) {
    received_starts_.push_back(received_starts_.back() + count);
  }
}

void Route::check_room(const ConstView& received) const {
  if (received.rows() >= received_rows()) return;
  throw InputError(fmt::format("{} rows arrive, but the tensor for them has only {}",
                               received_rows(), received.rows()));
}

void Route::send(Cargo cargo, const ConstView& tokens, const View& received) const {
  check_room(received);
  const Index row_bytes = tokens.row_bytes();
  std::vector<std::byte> buffer(sent_starts_.back() * row_bytes);
  kernels::launch(group_->size() * tokens_,
                  kernels::Pack{copies(), tokens.data, row_bytes, buffer.data()});
  group_->exchange(cargo, by_rank<const std::byte>(buffer.data(), sent_starts_, row_bytes),
                   by_rank(received.data, received_starts_, row_bytes));
}

std::vector<kernels::Bf16> Route::send_back(const ConstView& received) const {
  check_room(received);
  std::vector<kernels::Bf16> returned(sent_starts_.back() * received.row_size());
  group_->exchange(Cargo::rows, by_rank(received.data, received_starts_, received.row_bytes()),
                   by_rank(std::as_writable_bytes(std::span(returned)).data(), sent_starts_,
                           received.row_bytes()));
  return returned;
}

}  // namespace tokenyard
