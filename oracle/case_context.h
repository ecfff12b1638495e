// One round of a case, as a variant sees it: seeded tensors, and a way to make checked calls.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/capture.h"
#include "oracle/report.h"
#include "oracle/test_case.h"

namespace tokenyard::oracle {

using Tensors = std::vector<Tensor>;  ///< One for each rank, or a single one for all.
using Recorded = std::shared_ptr<const Capture>;

struct CaseContext {
  const TestCase& test_case;
  Index round;
  /// Makes the call, and returns it with the backend's outputs if those are right.
  std::function<Recorded(Index handle, Capture capture)> make_call;
  /// Ends the case as failed, for what no single call shows.
  std::function<void(const Recorded& call, Failure failure)> fail;
  const Params& stated;  ///< By the backend.

  Values kind() const { return test_case.rounds[round].values; }

  /// On all ranks, with the case's parameters and `more`.
  Recorded call(const std::string& operation, Named<Tensors> inputs, Params more = {}) const;
  /// Of an operation whose tensors belong to no rank, with `params` alone.
  Recorded call_once(const std::string& operation, Named<Tensor> inputs, Params params = {}) const;

  Index tokens(Index rank) const { return test_case.tokens(test_case.rounds[round].handle, rank); }
  Tensors on_ranks(const std::function<Tensor(Index rank)>& make) const;

  /// [tokens, top_k]. Unused slots take the ids in `unused` in turn.
  Tensors ids(DType dtype = DType::i64, const std::vector<Index>& unused = {-1}) const;
  /// [tokens, top_k], 1 or 2 in an order-proof round, and else positive unless they are to be odd.
  Tensors weights(DType dtype = DType::f32) const;
  /// `use` picks the stream of random numbers.
  Tensor values(DType dtype, const Shape& shape, Index use, Index rank = 0) const;
  /// The same, but realistic in every round, and scaled.
  Tensor plain(DType dtype, const Shape& shape, Index use, float scale = 1) const;
  /// [tokens, hidden]
  Tensors token_rows(DType dtype, Index use) const;
  /// What experts might make of the received rows: new values, and NaNs in the rows that were left
  /// poisoned or are padded with zeros.
  Tensors results(const Capture& sent, std::string_view name, DType dtype, Index use) const;
};

Tensors outputs_of(const Capture& capture, std::string_view name);

struct VariantTraits {
  bool sums_by_node = false;
  bool has_row_for_each_slot = false;
  bool takes_repeated_ids = true;
  bool takes_bursts = true;  ///< Otherwise dispatch and combine must take turns.
  /// Of no library: it takes any routing, and the options that only such contracts have.
  bool is_open = false;
  /// Fits a case's sizes to the variant, before its ids are drawn. False leaves the case out, and
  /// must not depend on what the backend has stated.
  bool (*fit)(TestCase& test_case, const Params& stated) = nullptr;
};

/// One way to use a library.
struct Variant : VariantTraits {
  /// Makes a round's first calls, and returns what makes the others.
  using Start = std::function<void()> (*)(const CaseContext& context);
  using Sizes = Params (*)(const TestCase& test_case);

  Variant(std::string name, Start start, std::string mode = "", Sizes sizes = nullptr,
          Params params = {}, VariantTraits traits = {})
      : VariantTraits(traits),
        name(std::move(name)),
        start(start),
        mode(std::move(mode)),
        sizes(sizes),
        params(std::move(params)) {}

  std::string name;  ///< "<contract>/<way>"
  Start start;
  std::string mode;  ///< Whose limits its shapes keep to. Empty if it has no exchange.
  Sizes sizes;
  Params params;  ///< Besides those that `sizes` gives.

  /// Otherwise only the cases that vary shapes and values apply.
  bool is_routed() const { return !mode.empty() || is_open; }
  std::string contract() const { return name.substr(0, name.find('/')); }
};

std::span<const Variant> variants();

/// What the variant's operations are given.
Params params_of(const TestCase& test_case);

/// What a backend has stated of a parameter.
template <class T>
T stated_or(const Params& stated, std::string_view name, const T& fallback) {
  return stated.contains(name) ? param<T>(stated, name) : fallback;
}

}  // namespace tokenyard::oracle
