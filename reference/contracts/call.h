// What an operation sees of a capture, and where it leaves its answer.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string_view>

#include "core/capture.h"
#include "reference/contracts/expected.h"

namespace tokenyard::reference {

constexpr Index max_capture_experts = 1 << 16;
/// Of a row, and of a rank's batch.
constexpr Index max_width = 1 << 20;

/// One axis of a tensor: a number, or a symbol that takes its size from the first input that has
/// it. A capital stands for a width, which is positive and the same on all ranks. A small letter
/// stands for a count, which is each rank's own and may be 0. "any" is never remembered.
struct Extent {
  Extent(const char* name) : symbol(name) {}
  Extent(Index number) : size(number) {}

  std::string_view symbol;
  Index size = 0;
};

using Extents = std::vector<Extent>;
using DTypes = std::vector<DType>;     ///< Any type, if empty.
using Views = std::vector<ConstView>;  ///< One for each rank.

inline const DTypes wide_floats = {DType::bf16, DType::f16, DType::f32};

/// What the outputs are wanted for. A check takes the defaults.
struct EvalOptions {
  bool needs_bounds = true;
  /// With this seed, open orders are shuffled and what is unspecified is poisoned.
  std::optional<std::uint64_t> adversary = {};
};

/// Whatever is missing, or has the wrong type, shape or value, throws InputError with its name.
class Call {
 public:
  Call(const Capture& capture, Index ranks, EvalOptions eval_options = {});

  Index ranks() const { return std::ssize(outputs_); }
  /// The same, except for an operation whose tensors belong to no rank.
  Index group_size() const { return std::ssize(capture_.ranks); }

  // Parameters. One without a `fallback` value must be given.

  bool has_param(std::string_view name) const { return capture_.params.contains(name); }
  Index integer(std::string_view name, Index least, Index most, std::optional<Index> fallback = {});
  double number(std::string_view name, std::optional<double> fallback = {});
  bool flag(std::string_view name, std::optional<bool> fallback = {});
  std::string text(std::string_view name, std::optional<std::string> fallback = {});
  std::string choice(std::string_view name, const std::vector<std::string_view>& valid,
                     std::optional<std::string> fallback = {});
  std::vector<Index> integers(std::string_view name,
                              std::optional<std::vector<Index>> fallback = {});

  // Inputs. Each has one type on all ranks.

  /// Whether an optional input is there. It must be on all ranks, or on none.
  bool has(std::string_view name) const;
  Views inputs(std::string_view name, const DTypes& dtypes, const Extents& extents);
  /// One that is the same on all ranks.
  ConstView input(std::string_view name, const DTypes& dtypes, const Extents& extents);

  Index size(std::string_view symbol, Index rank = 0) const;
  /// Sets a count for each rank.
  void bind(const std::string& symbol, const std::function<Index(Index rank)>& size_on);

  /// What the implementation returned, if it has this type. Where a contract leaves a choice, the
  /// reference makes the allowed one that is nearest to it. Nothing in it can be trusted.
  std::optional<ConstView> seen(Index rank, std::string_view name, DType dtype) const;
  std::optional<ConstView> seen(Index rank, std::string_view name, DType dtype,
                                const Shape& shape) const;

  bool was_returned(Index rank, std::string_view name) const {
    return capture_.find(&RankCall::outputs, rank, name) != nullptr;
  }

  const EvalOptions& eval_options() const { return eval_options_; }
  /// For a choice that the contract leaves open, and that `major` and `minor` name: 0, or from an
  /// adversary any number below `bound`.
  Index arbitrary_choice(Index bound, Index major, Index minor) const;
  /// Likewise for an open order: 0 to `size` - 1, which an adversary shuffles.
  std::vector<Index> any_order(Index size, Index major, Index minor) const;

  // Outputs.

  Expected& output(Index rank, const std::string& name, Expected expected);
  /// Adds one of zeros to each rank, and returns the views to fill.
  std::vector<View> outputs(const std::string& name, DType dtype, const Extents& extents);
  void integer_outputs(const std::string& name, DType dtype, const Extents& extents,
                       const std::function<std::vector<Index>(Index rank)>& values_on);
  Expected& expected(Index rank, std::string_view name);
  /// Changes the rule of an output on every rank.
  void amend(std::string_view name, const std::function<void(Expected&, Index rank)>& change);

  /// For what does not stop the answer, but puts it in doubt.
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }

  std::vector<Named<Expected>> take_outputs() { return std::move(outputs_); }
  /// Also names the parameters and inputs that were never read, which may be misspelt.
  std::vector<std::string> warnings() const;
  std::vector<std::string> unread_params() const;

 private:
  template <class T>
  T read(std::string_view name, std::string_view kind, std::optional<T> fallback);
  void match(const Extents& extents, const ConstView& view, Index rank, const std::string& what);
  Shape shape_of(const Extents& extents, Index rank) const;
  std::string place(Index rank) const;

  const Capture& capture_;
  EvalOptions eval_options_;
  std::vector<Named<Expected>> outputs_;
  double output_bytes_ = 0;
  std::map<std::pair<std::string, Index>, Index> sizes_;
  std::set<std::string, std::less<>> params_read_;
  std::set<std::string, std::less<>> inputs_read_;
  std::vector<std::string> warnings_;
};

}  // namespace tokenyard::reference
