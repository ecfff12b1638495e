// bandwidth BACKEND [TOKENS]: a built-in backend's permute and combine on one rank, as shares of
// the bandwidth of a copy on its device. Bytes that are read and bytes that are written both count.
#include <fmt/format.h>

#include <algorithm>

#include "backends/backend.h"
#include "backends/launch.h"
#include "core/error.h"

namespace tokenyard {
namespace {

constexpr Index hidden = 7168;
constexpr Index experts = 256;
constexpr Index top_k = 8;

/// The median of 15 runs, after one that is not counted.
double seconds_of(backends::DeviceMemory& device, const std::function<void()>& work) {
  std::vector<double> times;
  for (int run = 0; run < 16; ++run) {
    const double start = backends::RankStatusTable::now();
    work();
    device.copy(nullptr, nullptr, 0);
    if (run > 0) times.push_back(backends::RankStatusTable::now() - start);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::string measure(backends::Backend& backend, Index tokens) {
  if (backend.device_memory() == nullptr) throw InputError("that backend has no device");
  backends::DeviceMemory& device = *backend.device_memory();
  std::vector<std::shared_ptr<std::byte>> kept;
  const auto on_device = [&](DType dtype, const Shape& shape, const void* values = nullptr) {
    View view{nullptr, dtype, shape};
    view.data = kept.emplace_back(device.allocate(view.size() * bits_of(dtype) / 8)).get();
    if (values != nullptr) device.copy(view.data, values, std::ssize(view.bytes()));
    return view;
  };
  const auto mixed = [](std::uint64_t number) { return number * 0x9E3779B97F4A7C15 >> 40; };
  // A token's experts are far apart, so that no cache still has its row for the next.
  std::vector<Index> ids(tokens * top_k);
  for (Index slot = 0; slot < std::ssize(ids); ++slot)
    ids[slot] = static_cast<Index>((mixed(slot / top_k) + slot * (experts / top_k)) % experts);
  std::vector<std::uint16_t> values(tokens * hidden);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 0x3C00 + mixed(i) % 0x800;
  const std::vector<float> weights(ids.size(), 1.0F / top_k);

  const View x = on_device(DType::bf16, {tokens, hidden}, values.data());
  const View rows = on_device(DType::bf16, {tokens * top_k, hidden});
  const View copied = on_device(DType::bf16, rows.shape);
  const View y = on_device(DType::bf16, x.shape);
  const Named<ConstView> inputs = {
      {"hidden_states", x},
      {"selected_experts", on_device(DType::i64, {tokens, top_k}, ids.data())},
      {"routing_weights", on_device(DType::f32, {tokens, top_k}, weights.data())},
      {"expert_output", rows}};
  const Named<View> outputs = {
      {"expert_input", rows},
      {"unpermute_indices", on_device(DType::i64, {tokens * top_k})},
      {"post_dispatch_unpermute_indices", on_device(DType::i64, {tokens * top_k})},
      {"output", y}};
  const Params params = {{"num_experts", experts}};
  const auto time_of = [&](const char* operation) {
    return seconds_of(device, [&] { backend.call(0, operation, params, inputs, outputs); });
  };
  const auto row_bytes = static_cast<double>(rows.bytes().size());
  backend.open(params);
  const double permute = 2 * row_bytes / time_of("mindspeed.dispatch");
  const double combine = (1 + 1.0 / top_k) * row_bytes / time_of("mindspeed.combine");
  backend.close();
  const double copy = 2 * row_bytes / seconds_of(device, [&] {
                        device.copy(copied.data, rows.data, std::ssize(rows.bytes()));
                      });

  std::vector<std::uint16_t> summed(values.size());
  device.copy(summed.data(), y.data, std::ssize(y.bytes()));
  if (summed != values) throw std::runtime_error("the eighths of each token do not add up to it");
  return fmt::format(
      R"({{"tokens": {}, "copy_gb_per_s": {:.1f}, "permute": {:.3f}, "combine": {:.3f}}})", tokens,
      copy / 1e9, permute / copy, combine / copy);
}

}  // namespace
}  // namespace tokenyard

int main(int count, char** words) try {
  using namespace tokenyard;
  if (count < 2) throw InputError("usage: bandwidth BACKEND [TOKENS]");
  const Index tokens = count > 2 ? std::stol(words[2]) : 16384;
  const backends::RunResult result =
      run_on_ranks(backends::usual_launcher(), 1, 0, {words + 1, words + count},
                   [&](backends::Group& group, const backends::RankStatusTable& rank_table) {
                     rank_table.append(measure(*make_built_in(words[1], group), tokens));
                   });
  if (result.stop) fmt::print(stderr, "{}\n", result.stop->explanation);
  if (result.stop) return result.stop->cause == "unavailable" ? unavailable : failed;
  fmt::print("{}\n", result.journal);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return tokenyard::bad_input;
}
