#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/group.h"
#include "core/params.h"
#include "core/view.h"

namespace tokenyard {

/// One rank of an implementation under test. All ranks make the same calls in the same order.
class Backend {
 public:
  struct Description {
    std::string name;
    std::vector<std::string> operations;  ///< "<contract>.<operation>"
  };

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual Description describe() const = 0;

  /// `group` lives until `close`.
  virtual void open(Group& group, const Params& params) = 0;

  /// Calls with the same `handle` have the same routing, which the backend may keep until `close`.
  /// The caller allocates the outputs and does not clear them.
  virtual void call(Index handle, std::string_view operation, const Params& params,
                    const Named<ConstView>& inputs, const Named<View>& outputs) = 0;

  virtual void close() = 0;
};

}  // namespace tokenyard
