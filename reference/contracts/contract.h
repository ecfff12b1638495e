// A contract is what one library must return, and what it needs in order to run.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "reference/contracts/call.h"
#include "reference/contracts/requirements.h"

namespace tokenyard::reference {

struct Operation {
  /// Whose the tensors are.
  enum class Scope : std::uint8_t {
    each_rank,
    no_rank,  ///< Its captures have one rank.
    group,    ///< No rank's, though they depend on the rank count.
  };

  std::string_view name;  ///< "<contract>.<operation>"
  void (*evaluate)(Call& call);
  Scope scope = Scope::each_rank;
};

/// One way to run a library's token exchange.
struct Mode {
  std::string_view name;  ///< "<contract>.<mode>"
  Requirements (*requirements)(const ExchangeShape& shape);
};

struct Contract {
  std::vector<Operation> operations;
  std::vector<Mode> modes = {};
};

/// Of all contracts.
std::span<const Operation> operations();
std::span<const Mode> modes();

struct Answer {
  /// A single entry if the outputs are `common`.
  std::vector<Named<Expected>> ranks;
  bool common = false;
  std::vector<std::string> warnings;
  std::vector<std::string> unread_params;
};

/// The outputs for the capture's inputs. Where the contract leaves a choice, it is made to suit the
/// outputs that the capture has. Throws InputError if the inputs are invalid.
Answer answer(const Capture& capture, EvalOptions eval_options = {});

/// Puts the reference's own outputs in place of any that the capture has. Returns the warnings.
std::vector<std::string> put_expected_outputs(Capture& capture, EvalOptions eval_options = {});

}  // namespace tokenyard::reference
