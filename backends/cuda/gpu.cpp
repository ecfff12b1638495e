#include "backends/cuda/gpu.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <utility>

namespace tokenyard::backends {
namespace {

/// Every rank's bytes, one string each.
std::vector<std::string> gather_names(Group& group, std::span<const char> own) {
  const std::vector<std::byte> all = all_gather(group, std::as_bytes(own));
  std::vector<std::string> names;
  names.reserve(group.size());
  for (Index rank = 0; rank < group.size(); ++rank) {
    names.emplace_back(reinterpret_cast<const char*>(all.data()) + rank * own.size(), own.size());
  }
  return names;
}

/// A destructor cannot throw. An error that is fatal to the context also fails the next call.
void report(cudaError_t status, const char* call) {
  if (status != cudaSuccess) fmt::print(stderr, "{}: {}\n", call, cudaGetErrorString(status));
}

/// Where the loader looks, or else where pip has put it for the `python3` on the PATH.
void* load_nccl() {
  constexpr int flags = RTLD_NOW | RTLD_LOCAL;
  if (void* library = dlopen("libnccl.so.2", flags)) return library;
  std::string cause = dlerror();
  // NOLINTNEXTLINE(bugprone-command-processor): a fixed command.
  std::FILE* pipe = popen(
      "cd / && python3 -c 'import nvidia.nccl as n; print(list(n.__path__)[0], end=\"\")' "
      "2>/dev/null",
      "r");
  std::array<char, 4096> folder{};
  if (pipe != nullptr) {
    const bool is_found = std::fgets(folder.data(), folder.size(), pipe) != nullptr;
    pclose(pipe);
    const std::string path = folder.data() + std::string("/lib/libnccl.so.2");
    if (void* library = is_found ? dlopen(path.c_str(), flags) : nullptr) return library;
    if (is_found) cause = dlerror();
  }
  throw Unavailable("the cuda backend needs NCCL, from the system or from pip (" + cause + ")");
}

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
  if (status != cudaSuccess)
    throw std::runtime_error(fmt::format("{}: {}", call, cudaGetErrorString(status)));
}

/// Loaded at run time, so that the program starts on a machine without it.
struct Gpu::Nccl {
  void* library = load_nccl();
  ncclComm_t communicator = nullptr;

  template <class Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(library, name);
    if (symbol == nullptr)
      throw Unavailable(
          fmt::format("the cuda backend needs {} from libnccl.so.2, version 2.7 or later", name));
    return reinterpret_cast<Function*>(symbol);
  }

  void check(ncclResult_t status, const char* call) const {
    if (status == ncclSuccess) return;
    throw std::runtime_error(fmt::format(
        "{}: {}", call, find<decltype(ncclGetErrorString)>("ncclGetErrorString")(status)));
  }
};

#define TOKENYARD_NCCL(function, ...) \
  nccl_->check(nccl_->find<decltype(function)>(#function)(__VA_ARGS__), #function)

Gpu::Gpu(Group& group) : group_(group) {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status != cudaSuccess || devices == 0) {
    throw Unavailable(fmt::format(
        "there is no usable GPU here ({}); --backend cuda-host runs the same kernels on the CPU",
        status != cudaSuccess ? cudaGetErrorString(status) : "CUDA lists none"));
  }
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::vector<std::string> hosts = gather_names(group, host);
  is_on_one_host_ = std::ranges::count(hosts, hosts[0]) == group.size();
  device_ = static_cast<int>(
      std::count(hosts.begin(), hosts.begin() + group.rank(), hosts[group.rank()]) % devices);
  check_cuda(cudaSetDevice(device_), "cudaSetDevice");
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device_), "cudaGetDeviceProperties");
  model_ = properties.name;
  // By identity, since a launcher may show each rank its own GPU as number 0.
  const std::vector<std::string> identities = gather_names(group, properties.uuid.bytes);
  is_shared_ = std::set(identities.begin(), identities.end()).size() < identities.size();
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking),
             "cudaStreamCreateWithFlags");
}

Gpu::~Gpu() {
  try {
    if (nccl_ && nccl_->communicator != nullptr) {
      // To destroy it waits for the host's other ranks, which know nothing of this one's failure.
      if (std::uncaught_exceptions() > 0) {
        TOKENYARD_NCCL(ncclCommAbort, nccl_->communicator);
      } else {
        TOKENYARD_NCCL(ncclCommDestroy, nccl_->communicator);
      }
    }
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
  report(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  if (pool_ != nullptr) report(cudaMemPoolDestroy(pool_), "cudaMemPoolDestroy");
  report(cudaStreamDestroy(stream_), "cudaStreamDestroy");
}

std::shared_ptr<std::byte> Gpu::allocate(Index bytes) {
  void* start = nullptr;
  check_cuda(cudaMalloc(&start, std::max<Index>(bytes, 1)), "cudaMalloc");
  // A kernel that uses the memory may still be queued.
  return {static_cast<std::byte*>(start), [](std::byte* own) {
            report(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
            report(cudaFree(own), "cudaFree");
          }};
}

void Gpu::copy(void* to, const void* from, Index bytes) {
  // The whole device, as a plug-in has streams of its own.
  check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  if (bytes == 0) return;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "cudaMemcpyAsync");
  check_cuda(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
}

void Gpu::start_pool() {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device_;
  check_cuda(cudaMemPoolCreate(&pool_, &properties), "cudaMemPoolCreate");
  // Past this it returns memory at the next wait, for the tensors and for other ranks on this GPU.
  std::uint64_t kept_bytes = 1 << 30;
  check_cuda(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
             "cudaMemPoolSetAttribute");
}

void* Gpu::from_pool(Index bytes) {
  void* start = nullptr;
  check_cuda(cudaMallocFromPoolAsync(&start, std::max<Index>(bytes, 1), pool_, stream_),
             "cudaMallocFromPoolAsync");
  return start;
}

void Gpu::to_pool(void* start) { report(cudaFreeAsync(start, stream_), "cudaFreeAsync"); }

std::string Gpu::runs_on() const {
  return model_ + (is_shared_ ? ", shared between ranks" : ", one for each rank");
}

void Gpu::start_nccl() {
  if (is_shared_) {
    // Ranks that share a GPU take turns on it, which NCCL's waiting kernels make slow.
    const char* wish = std::getenv("TOKENYARD_NCCL_ON_SHARED_GPU");
    if (wish == nullptr || wish != std::string_view("1")) return;
    // NCCL refuses two ranks on one GPU of one host, so each rank passes for a host of its own.
    setenv("NCCL_HOSTID", fmt::format("tokenyard-{}", group_.rank()).c_str(), 1);
    setenv("NCCL_IB_DISABLE", "1", 0);
    setenv("NCCL_MNNVL_ENABLE", "0", 0);
    setenv("NCCL_NVLS_ENABLE", "0", 0);
    if (is_on_one_host_) setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  }
  nccl_ = std::make_unique<Nccl>();
  ncclUniqueId id{};
  if (group_.rank() == 0) TOKENYARD_NCCL(ncclGetUniqueId, &id);
  std::memcpy(&id, all_gather(group_, std::as_bytes(std::span(&id, 1))).data(), sizeof id);
  TOKENYARD_NCCL(ncclCommInitRank, &nccl_->communicator, static_cast<int>(group_.size()), id,
                 static_cast<int>(group_.rank()));
}

void Gpu::exchange_by_nccl(std::span<const std::span<const std::byte>> sends,
                           std::span<const std::span<std::byte>> receives) {
  // In one group the sends and receives progress together. Both ends leave out an empty message.
  TOKENYARD_NCCL(ncclGroupStart);
  for (int peer = 0; peer < group_.size(); ++peer) {
    if (!sends[peer].empty())
      TOKENYARD_NCCL(ncclSend, sends[peer].data(), sends[peer].size(), ncclUint8, peer,
                     nccl_->communicator, stream_);
    if (!receives[peer].empty())
      TOKENYARD_NCCL(ncclRecv, receives[peer].data(), receives[peer].size(), ncclUint8, peer,
                     nccl_->communicator, stream_);
  }
  TOKENYARD_NCCL(ncclGroupEnd);
  // A failure of the network shows only here, and would leave the stream waiting for ever.
  cudaError_t progress = cudaErrorNotReady;
  while (progress == cudaErrorNotReady) {
    progress = cudaStreamQuery(stream_);
    ncclResult_t late = ncclSuccess;
    TOKENYARD_NCCL(ncclCommGetAsyncError, nccl_->communicator, &late);
    // Unless its kernel is ended, freeing the buffers would wait for it.
    if (late != ncclSuccess)
      TOKENYARD_NCCL(ncclCommAbort, std::exchange(nccl_->communicator, nullptr));
    nccl_->check(late, "ncclSend or ncclRecv");
  }
  check_cuda(progress, "cudaStreamQuery");
  // "Not ready" may linger as the last error, which Thrust would take for its own.
  const cudaError_t last = cudaGetLastError();
  check_cuda(last == cudaErrorNotReady ? cudaSuccess : last, "cudaGetLastError");
}

DeviceMemory* tokenyard_make_memory(Group& group) { return new Gpu(group); }

}  // namespace tokenyard::backends
