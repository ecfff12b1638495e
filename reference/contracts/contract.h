// A contract is what one library must return: a set of operations, each from inputs to outputs.
#pragma once

#include <span>
#include <string_view>

#include "core/capture.h"

namespace tokenyard {

/// One output of one rank, and the rule by which an implementation's is held to it.
struct Expected {
  enum class Rule : std::uint8_t {
    exact,      ///< Every bit.
    exact_sum,  ///< Every bit, except that any NaN stands for any other.
  };

  /// The rows that the contract specifies.
  Tensor tensor;
  Rule rule = Rule::exact;
  /// An implementation may return from `least_rows` to `most_rows` rows. Those past `tensor`'s own
  /// are unspecified.
  Index least_rows = tensor.shape().at(0);
  Index most_rows = tensor.shape().at(0);
};

struct Operation {
  std::string_view name;  ///< "<contract>.<operation>"
  /// Each rank's outputs for the capture's inputs. Throws InputError if those are invalid.
  std::vector<Named<Expected>> (*evaluate)(const Capture& capture);
};

std::span<const Operation> operations();

/// Each rank's input `name`, which must be a matrix of `dtype` with as many columns on every rank.
std::vector<ConstView> input_matrices(const Capture& capture, std::string_view name, DType dtype);

/// Adds an output to each rank, and returns the views to fill.
template <class Make>
std::vector<View> add_outputs(std::vector<Named<Expected>>& ranks, const std::string& name,
                              const Make& make_for_rank) {
  std::vector<View> views;
  views.reserve(ranks.size());
  for (Index rank = 0; rank < std::ssize(ranks); ++rank) {
    views.push_back(ranks[rank].emplace(name, make_for_rank(rank)).first->second.tensor.view());
  }
  return views;
}

}  // namespace tokenyard
