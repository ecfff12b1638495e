#include "backends/modules.h"

#include <dlfcn.h>

namespace tokenyard::backends {
namespace {

/// From the run path: beside the program, or in lib/tokenyard. It stays loaded.
void* load_module(const std::string& name) {
  // A plug-in may call MPI without having been linked to it.
  const int scope = name == "mpi" ? RTLD_GLOBAL : RTLD_LOCAL;
  if (void* module = dlopen(("tokenyard-" + name + ".so").c_str(), RTLD_NOW | scope)) return module;
  const std::string lack =
      name == "host" ? "backend for the host;"
      : name == "mpi"
          ? "MPI; install Open MPI (on Debian: openmpi-bin and libopenmpi-dev) and"
          : "CUDA; put an nvcc of version 12 or later on the PATH, with NCCL's header, and";
  throw Unavailable("this build has no " + lack +
                    " build it with scripts/run verify, or install tokenyard again (" +
                    printable(dlerror()) + ")");
}

#define TOKENYARD_EXPORT_OF(module, function) \
  reinterpret_cast<decltype(&(function))>(dlsym(load_module(module), #function))

}  // namespace

void require_mpi() { load_module("mpi"); }

void run_in_world(std::atomic<RankStatusTable::State>& state,
                  const std::function<void(Group&)>& work) {
  TOKENYARD_EXPORT_OF("mpi", tokenyard_run_in_world)(state, work);
}

std::unique_ptr<Backend> make_built_in(const std::string& name, Group& group) {
  return std::unique_ptr<Backend>(
      TOKENYARD_EXPORT_OF(name == "mpi" ? "host" : name, tokenyard_make_backend)(group));
}

std::unique_ptr<DeviceMemory> make_cuda_memory(Group& group) {
  return std::unique_ptr<DeviceMemory>(
      TOKENYARD_EXPORT_OF("cuda-memory", tokenyard_make_memory)(group));
}

}  // namespace tokenyard::backends
