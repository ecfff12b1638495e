// A shared library behind include/tokenyard/backend.h.
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <tokenyard/backend.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "backends/backend.h"
#include "backends/sockets.h"
#include "backends/watch.h"

namespace tokenyard::backends {
namespace {

/// Owns the structs behind a list of pointers that ends in null.
template <class Entry>
class PointerList {
 public:
  void add(const Entry& entry) {
    pointers_.insert(pointers_.end() - 1, &entries_.emplace_back(entry));
  }
  const Entry* const* data() const { return pointers_.data(); }

 private:
  std::list<Entry> entries_;
  std::vector<const Entry*> pointers_ = {nullptr};
};

PointerList<tokenyard_param> param_list(const Params& params) {
  PointerList<tokenyard_param> list;
  for (const auto& [name, value] : params) {
    tokenyard_param entry{name.c_str(), nullptr, 0, 0, nullptr};
    std::visit(
        [&]<class T>(const T& held) {
          if constexpr (std::is_same_v<T, std::string>) {
            entry.text = held.c_str();
          } else if constexpr (std::is_arithmetic_v<T>) {
            entry.number = static_cast<double>(held);
          } else {
            entry.count = std::ssize(held);
            entry.list = held.data();
          }
        },
        value);
    list.add(entry);
  }
  return list;
}

template <class Byte>
PointerList<tokenyard_tensor> tensor_list(const Named<BasicView<Byte>>& views) {
  PointerList<tokenyard_tensor> list;
  for (const auto& [name, view] : views) {
    // The names of the types are string literals, so they end in a zero.
    list.add({name.c_str(),
              name_of(view.dtype).data(),  // NOLINT(bugprone-suspicious-stringview-data-usage)
              std::ssize(view.shape), view.shape.data(), std::ssize(view.bytes()),
              const_cast<std::byte*>(view.data)});
  }
  return list;
}

std::vector<std::string> strings(const char* const* list) {
  std::vector<std::string> all;
  for (; list != nullptr && *list != nullptr; ++list) all.emplace_back(*list);
  return all;
}

void gather_for_plugin(const tokenyard_group* group, const void* own, void* all,
                       std::int64_t bytes) {
  std::ranges::copy(
      all_gather(*static_cast<Group*>(group->reserved),
                 {static_cast<const std::byte*>(own), static_cast<std::size_t>(bytes)}),
      static_cast<std::byte*>(all));
}

void exchange_for_plugin(const tokenyard_group* group, const void* send,
                         const std::int64_t* send_bytes, void* receive,
                         const std::int64_t* receive_bytes) {
  const auto ranks = static_cast<std::size_t>(group->ranks);
  static_cast<Group*>(group->reserved)
      ->exchange(MessageTag::rows,
                 parts_of(static_cast<const std::byte*>(send), starts_of({send_bytes, ranks}), 1),
                 parts_of(static_cast<std::byte*>(receive), starts_of({receive_bytes, ranks}), 1));
}

void succeed(const char* failure) {
  if (failure != nullptr) throw std::runtime_error(failure);
}

class Plugin final : public Backend {
 public:
  Plugin(const tokenyard_backend& functions, Group& group)
      : functions_(functions),
        group_{group.rank(), group.size(), gather_for_plugin, exchange_for_plugin, &group},
        memory_(functions.uses_device_memory != 0 ? make_cuda_memory(group) : nullptr) {}

  Description describe() const override {
    const bool states_params = functions_.version >= 2 && functions_.stated_params != nullptr;
    return {functions_.name,
            memory_ ? "a plug-in, with its tensors on a GPU"
                    : "a plug-in, with its tensors on the host",
            strings(functions_.operations), strings(functions_.omitted_outputs),
            states_params ? functions_.stated_params : "{}"};
  }

  std::optional<std::string> refuse(const Params& params) const override {
    const char* cause =
        functions_.refuse != nullptr ? functions_.refuse(param_list(params).data()) : nullptr;
    return cause != nullptr ? std::optional<std::string>(cause) : std::nullopt;
  }

  DeviceMemory* device_memory() override { return memory_.get(); }

  void open(const Params& params) override {
    succeed(functions_.open(&group_, param_list(params).data(), &state_));
  }

  void call(Index handle, std::string_view operation, const Params& params,
            const Named<ConstView>& inputs, const Named<View>& outputs) override {
    const std::string name(operation);
    const auto given = param_list(params);
    const auto in = tensor_list(inputs);
    const auto out = tensor_list(outputs);
    const tokenyard_call one{name.c_str(), handle, given.data(), in.data(), out.data()};
    succeed(functions_.call(state_, &one));
  }

  void close() override { functions_.close(state_); }

 private:
  const tokenyard_backend& functions_;
  tokenyard_group group_;
  std::unique_ptr<DeviceMemory> memory_;
  void* state_ = nullptr;
};

}  // namespace

bool plugin_uses_mpi(const std::string& path) {
  // Whoever started this rank has looked.
  if (Mailboxes::were_handed_over()) return false;
  constexpr int uses_mpi = 77;
  const pid_t child = fork_or_throw();
  if (child == 0) {
    // The ranks will tell of whatever goes wrong in loading it.
    alarm(20);
    const int nowhere = open("/dev/null", O_WRONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
    const bool found = library != nullptr
                           ? dlsym(library, "MPI_Init") != nullptr
                           : RE2::PartialMatch(dlerror(), "undefined symbol: (MPI|ompi)_");
    _exit(found ? uses_mpi : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) == uses_mpi;
}

std::unique_ptr<Backend> load_plugin(const std::string& path, Group& group) {
  // It stays loaded: its threads, or its CUDA runtime, may outlive the backend.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw InputError({path}, "cannot be loaded: " + printable(dlerror()));
  const auto describe =
      reinterpret_cast<decltype(&tokenyard_describe)>(dlsym(library, "tokenyard_describe"));
  if (describe == nullptr)
    throw InputError({path}, "is not a plug-in: it does not export tokenyard_describe");
  const tokenyard_backend* functions = describe();
  if (functions == nullptr || functions->version < 1 ||
      functions->version > TOKENYARD_BACKEND_VERSION) {
    throw InputError(
        {path},
        fmt::format("has version {} of the interface, and this tokenyard knows up to {}",
                    functions == nullptr ? 0 : functions->version, TOKENYARD_BACKEND_VERSION));
  }
  if (functions->name == nullptr || functions->open == nullptr || functions->call == nullptr ||
      functions->close == nullptr) {
    throw InputError({path}, "must set name, open, call and close");
  }
  return std::make_unique<Plugin>(*functions, group);
}

}  // namespace tokenyard::backends
