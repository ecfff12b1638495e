// An operator in a model's graph. A graph has shapes and no batch, so each node says what sizes it.
#pragma once

#include <variant>

#include "sim/ops/attention.h"
#include "sim/ops/collectives/collective.h"
#include "sim/ops/elementwise.h"
#include "sim/ops/exchange_call.h"
#include "sim/ops/gemm.h"

namespace tokenyard::sim {

/// The part of a batch that an operator runs over. If that is empty, the operator does not run.
enum class Extent : std::uint8_t {
  tokens,         ///< All of a data-parallel rank's.
  decode_tokens,  ///< Those of its decodes.
  prefill_keys,   ///< Those of its prefills, and the cached tokens before them.
  sampled,        ///< Those that go through the LM head.
  sequences,      ///< For attention: its decodes or its prefills.
  routed,         ///< In training, the rows that a rank's experts get under even routing.
  nothing,        ///< For what only holds memory, as the embedding's matrix does.
};

/// In all groups at once.
struct CollectiveOp {
  Collective::Kind kind;
  Groups groups;
  Bytes per_row;
  double rows = 0;
};

/// A time that the user has given.
struct GivenTime {
  Seconds time;
};

/// A LayerPart is dispatch, experts or combine, whose time comes from a draw of the routing.
using Op = std::variant<Gemm, AttentionOp, Elementwise, CollectiveOp, LayerPart, GivenTime>;

/// For an operator of one GPU.
template <class Visit>
auto visit_kernel(const Visit& visit, const Op& op) {
  if (const auto* gemm = std::get_if<Gemm>(&op)) return visit(*gemm);
  if (const auto* pass = std::get_if<Elementwise>(&op)) return visit(*pass);
  return visit(std::get<AttentionOp>(op));
}

struct OpNode {
  Op op;
  std::string_view part;  ///< Under which its time is reported.
  Extent over = Extent::tokens;
  /// Another node holds its weights or its cache.
  bool shares_memory = false;
  /// Below 1 if a tensor group deals its tokens out, and above if more are gathered.
  double rows_per_token = 1;
  Module module = Module::none;
  /// What its backward pass needs of each row, if it is no GEMM or attention, whose shapes say.
  Bytes kept = {};
};

double rows_of(Extent extent, const RankBatch& batch);

/// The node's operator on that batch, unless it does not run.
std::optional<Op> sized(const OpNode& node, const RankBatch& batch);

}  // namespace tokenyard::sim
