#pragma once

#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "backends/group.h"
#include "core/params.h"
#include "core/view.h"

namespace tokenyard::backends {

/// Memory that the host may not touch.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  virtual ~DeviceMemory() = default;

  /// Aligned to 256 bytes, and not cleared.
  virtual std::shared_ptr<std::byte> allocate(Index bytes) = 0;
  /// Between any two places, once all earlier work has ended. Returns when it is done.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
};

/// Aligned likewise, and of exactly that size, so that a sanitizer sees the first byte past it.
inline std::shared_ptr<std::byte> aligned_host_bytes(Index bytes) {
  constexpr std::align_val_t alignment{256};
  return {static_cast<std::byte*>(operator new(bytes, alignment)),
          [](std::byte* own) { operator delete(own, alignment); }};
}

/// Each tensor that `verify` hands to a backend lies between two runs of so many bytes.
constexpr Index guard_bytes = 256;

/// From a backend whose library makes its own outputs, after a call in which one did not fit; or
/// that has found the case to be beyond its limits. It reads "wrong-shape", "wrong-type" or
/// "declined", and after a space why.
struct Objection : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One rank of an implementation under test. All ranks make the same calls in the same order.
class Backend {
 public:
  struct Description {
    std::string name;
    std::string runs_on;                  ///< "the CPU, with rows over MPI"
    std::vector<std::string> operations;  ///< "<contract>.<operation>"
    std::vector<std::string> omitted_outputs = {};
    std::string stated_params = "{}";  ///< As JSON, such as which build of a library it is.
  };

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual Description describe() const = 0;

  /// Why a case with these parameters is beyond its limits, if it is.
  virtual std::optional<std::string> refuse(const Params& /*params*/) const { return std::nullopt; }

  /// Where its tensors must be, unless that is on the host.
  virtual DeviceMemory* device_memory() { return nullptr; }

  virtual void open(const Params& params) = 0;

  /// Calls with the same `handle` have the same routing, which the backend may keep until `close`.
  /// The caller allocates the outputs and does not clear them.
  virtual void call(Index handle, std::string_view operation, const Params& params,
                    const Named<ConstView>& inputs, const Named<View>& outputs) = 0;

  virtual void close() = 0;
};

// All ranks make their backend together, and the group must outlive it. Each function throws
// Unavailable if this build or this machine lacks what it needs.

/// "mpi", "cuda" or "cuda-host".
std::unique_ptr<Backend> make_built_in(const std::string& name, Group& group);
/// Throws InputError if the file is not a plug-in of a known version.
std::unique_ptr<Backend> load_plugin(const std::string& path, Group& group);

/// Whether it or one of its libraries calls MPI. A child loads it to see.
bool plugin_uses_mpi(const std::string& path);

/// Makes one of this machine's GPUs current, by the rank's place among the ranks on it.
std::unique_ptr<DeviceMemory> make_cuda_memory(Group& group);

}  // namespace tokenyard::backends
