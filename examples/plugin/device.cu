// A plug-in whose tensors are in GPU memory: FlashInfer's alltoallv, and its combine in BF16. The
// reference supplies the lists of rows, so all that is here is a gather, a scatter and a sum.
// This has not run on a GPU.
//
//   nvcc -shared -Xcompiler -fPIC -I path/to/tokenyard/include device.cu -o libdevice.so
//   tokenyard verify --backend ./libdevice.so
//
// To stay short, and to let ranks share a GPU, rows go from rank to rank through the host.
#include <cuda_bf16.h>
#include <tokenyard/backend.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace {

// In each kernel a block takes one row. Row i of `from` or `to` is the one that its list names.
__global__ void move_rows(const uint4* from, const int* from_list, uint4* to, const int* to_list,
                          int64_t words) {
  from += (from_list != nullptr ? from_list[blockIdx.x] : blockIdx.x) * words;
  to += (to_list != nullptr ? to_list[blockIdx.x] : blockIdx.x) * words;
  for (int64_t i = threadIdx.x; i < words; i += blockDim.x) to[i] = from[i];
}

__global__ void sum_slots(const __nv_bfloat16* slots, __nv_bfloat16* tokens, int64_t top_k,
                          int64_t hidden) {
  for (int64_t i = threadIdx.x; i < hidden; i += blockDim.x) {
    float sum = 0;
    for (int64_t k = 0; k < top_k; ++k)
      sum += __bfloat162float(slots[(blockIdx.x * top_k + k) * hidden + i]);
    tokens[blockIdx.x * hidden + i] = __float2bfloat16_rn(sum);
  }
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Zeros {
  explicit Zeros(int64_t bytes) {
    check(cudaMalloc(&data, bytes + 1));
    check(cudaMemset(data, 0, bytes + 1));
  }
  Zeros(const Zeros&) = delete;
  ~Zeros() { cudaFree(data); }

  void* data = nullptr;
};

// One end of an exchange: a tensor, the list of its rows that travel, and their bytes by rank.
struct End {
  End(const tokenyard_call* call, void* tensor, const char* list_name, const char* cumsum_name,
      int64_t row_bytes)
      : data(static_cast<uint4*>(tensor)),
        list(static_cast<const int*>(tokenyard_find_tensor(call->inputs, list_name)->data)) {
    const tokenyard_tensor* cumsum = tokenyard_find_tensor(call->inputs, cumsum_name);
    std::vector<int> totals(cumsum->shape[0]);
    check(cudaMemcpy(totals.data(), cumsum->data, cumsum->bytes, cudaMemcpyDeviceToHost));
    for (const int total : totals) {
      bytes.push_back((total - rows) * row_bytes);
      rows = total;
    }
  }

  uint4* data;
  const int* list;
  std::vector<int64_t> bytes;
  int rows = 0;
};

void exchange(const tokenyard_group* group, const End& from, const End& to, int64_t row_bytes) {
  std::vector<char> leaving(from.rows * row_bytes);
  std::vector<char> arriving(to.rows * row_bytes);
  const Zeros buffer(leaving.size() + arriving.size());
  auto* packed = static_cast<uint4*>(buffer.data);
  if (from.rows > 0) {
    move_rows<<<from.rows, 128>>>(from.data, from.list, packed, nullptr, row_bytes / 16);
    check(cudaMemcpy(leaving.data(), packed, leaving.size(), cudaMemcpyDeviceToHost));
  }
  group->all_to_all(group, leaving.data(), from.bytes.data(), arriving.data(), to.bytes.data());
  if (to.rows > 0) {
    check(cudaMemcpy(packed, arriving.data(), arriving.size(), cudaMemcpyHostToDevice));
    move_rows<<<to.rows, 128>>>(packed, nullptr, to.data, to.list, row_bytes / 16);
  }
}

void run(const tokenyard_group* group, const tokenyard_call* call) {
  const tokenyard_tensor* x = tokenyard_find_tensor(call->inputs, "x");
  const tokenyard_tensor* output = tokenyard_find_tensor(call->outputs, "output");
  const int64_t hidden = x->shape[1];
  const int64_t row_bytes = hidden * (strcmp(x->dtype, "bf16") == 0 ? 2 : 1);
  if (strcmp(call->operation, "flashinfer-mnnvl.alltoallv") == 0) {
    exchange(group, End(call, x->data, "send_indices", "send_cumsum", row_bytes),
             End(call, output->data, "recv_indices", "recv_cumsum", row_bytes), row_bytes);
    return;
  }
  const auto top_k = static_cast<int64_t>(tokenyard_find_param(call->params, "top_k")->number);
  const auto tokens = static_cast<int>(output->shape[0]);
  const Zeros slots(tokens * top_k * row_bytes);
  exchange(group, End(call, x->data, "recv_indices", "recv_cumsum", row_bytes),
           End(call, slots.data, "backward_indices", "send_cumsum", row_bytes), row_bytes);
  if (tokens > 0) {
    sum_slots<<<tokens, 128>>>(static_cast<const __nv_bfloat16*>(slots.data),
                               static_cast<__nv_bfloat16*>(output->data), top_k, hidden);
  }
}

const char* refuse(tokenyard_params params) {
  const std::string variant = tokenyard_find_param(params, "variant")->text;
  return variant == "flashinfer-mnnvl/prepare" || variant == "flashinfer-mnnvl/bytes"
             ? nullptr
             : "its rows are BF16 or bytes";
}

const char* open_case(const tokenyard_group* group, tokenyard_params, void** state) {
  *state = const_cast<tokenyard_group*>(group);
  return nullptr;
}

// No exception may cross the C interface.
const char* run_call(void* state, const tokenyard_call* call) {
  static std::string cause;
  try {
    run(static_cast<const tokenyard_group*>(state), call);
    check(cudaGetLastError());
    return nullptr;
  } catch (const std::exception& error) {
    cause = error.what();
    return cause.c_str();
  }
}

void close_case(void*) {}

}  // namespace

const tokenyard_backend* tokenyard_describe() {
  static const char* const operations[] = {"flashinfer-mnnvl.alltoallv", "flashinfer-mnnvl.combine",
                                           nullptr};
  static const tokenyard_backend backend = {
      TOKENYARD_BACKEND_VERSION,   "device-example", operations,
      /*omitted_outputs=*/nullptr,
      /*uses_device_memory=*/1,    refuse,           open_case,  run_call, close_case,
      /*stated_params=*/nullptr};
  return &backend;
}
