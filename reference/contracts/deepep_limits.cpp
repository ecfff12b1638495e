#include "reference/contracts/deepep_limits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

namespace tokenyard::deepep {
namespace {

struct Limit {
  bool holds;
  std::string needs;
};

Limit at_most(std::string_view what, Index value, Index most) {
  return {value <= most, fmt::format("{} to be at most {}, not {}", what, most, value)};
}

Limit multiple(std::string_view what, Index value, Index factor) {
  return {value % factor == 0,
          fmt::format("{} to be a multiple of {}, not {}", what, factor, value)};
}

Limit one_of(std::string_view what, Index value, std::initializer_list<Index> allowed) {
  return {std::ranges::count(allowed, value) > 0,
          fmt::format("{} to be {}{}, not {}", what, allowed.size() > 1 ? "one of " : "",
                      fmt::join(allowed, ", "), value)};
}

/// Adds the limits that both modes have.
std::vector<std::string> broken(std::string_view mode, const ExchangeShape& shape,
                                std::vector<Limit> limits) {
  limits.push_back(multiple("the expert count", shape.experts, shape.ranks));
  limits.push_back({shape.dispatch_dtype == DType::bf16 || shape.dispatch_dtype == DType::e4m3fn,
                    "dispatch in bf16 or fp8"});
  limits.push_back({shape.combine_dtype == DType::bf16, "combine in bf16"});
  std::vector<std::string> sentences;
  for (const Limit& limit : limits) {
    if (!limit.holds)
      sentences.push_back(fmt::format("DeepEP's {} mode needs {}", mode, limit.needs));
  }
  return sentences;
}

}  // namespace

std::vector<std::string> broken_low_latency_limits(const ExchangeShape& shape) {
  constexpr Index default_queue_depth = 1024;
  return broken(
      "low-latency", shape,
      {multiple("a rank count past 8", shape.ranks, shape.ranks < 8 ? 1 : 8),
       one_of("the hidden size", shape.hidden, {2048, 2560, 3072, 4096, 5120, 6144, 7168, 8192}),
       at_most("top-k", shape.top_k, 11),
       multiple("ranks times tokens", shape.ranks * shape.tokens_per_rank, 4),
       at_most("the tokens per rank (with the default NVSHMEM_QP_DEPTH)", shape.tokens_per_rank,
               default_queue_depth / 2 - 1),
       at_most("the expert count", shape.experts, 14 * shape.gpu_sms),
       {shape.experts >= 2, "at least 2 experts"}});
}

std::vector<std::string> broken_normal_limits(const ExchangeShape& shape) {
  const bool one_node = shape.ranks <= 8;
  const Index row_bytes = shape.hidden * bits_of(shape.dispatch_dtype) / 8;
  const Index message_bytes = row_bytes + 8 + 8 * shape.top_k;
  const Index domain = std::min(shape.ranks_per_domain, shape.ranks);
  return broken(
      "normal", shape,
      {one_of("the rank count", shape.ranks, {2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 144, 160}),
       one_of("the ranks in an NVLink domain", domain, {std::min<Index>(shape.ranks, 8)}),
       at_most("the experts per rank", shape.experts / shape.ranks, one_node ? 128 : 64),
       at_most("top-k", shape.top_k, 32),
       at_most("the nodes that a token can reach", std::min(shape.top_k, shape.ranks / 8), 8),
       multiple("the SM count", shape.sms, 2),
       {one_node || shape.sms >= 4, "at least 4 SMs across nodes"},
       multiple("the bytes of a row", row_bytes, one_node ? 32 : 16),
       one_node ? at_most("the bytes of a row", row_bytes, 16352)
                : at_most("the bytes of a message", message_bytes, 16368),
       multiple("the hidden size", shape.hidden, one_node ? 8 : 256)});
}

}  // namespace tokenyard::deepep
