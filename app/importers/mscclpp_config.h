// The file in which MSCCL++'s benchmark keeps its tuned algorithms.
#pragma once

#include "reference/contracts/mscclpp/tuning.h"

namespace tokenyard::app {

/// Refused as upstream refuses it.
class TunedConfigError : public InputError {
 public:
  TunedConfigError(const Location& place, const std::string& cause, std::string_view python_error)
      : InputError(place, cause), python_error_(python_error) {}

  /// What upstream raises: "ValueError", "TypeError" or "KeyError".
  std::string_view python_error() const { return python_error_; }

 private:
  std::string_view python_error_;
};

/// `source` names the text in errors.
reference::mscclpp::TunedConfigStore parse_tuned_config(std::string_view text,
                                                        const std::string& source);

/// Byte for byte what upstream writes, but for a `note`, which it ignores.
std::string tuned_config_text(const reference::mscclpp::TunedConfigStore& store,
                              const std::string& note = "");

}  // namespace tokenyard::app
