#include "app/files/safetensors.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <system_error>

#include "app/files/json.h"
#include "app/files/output.h"
#include "core/require.h"

namespace tokenyard::app {
namespace {

using nlohmann::json;

constexpr std::uint64_t max_header_bytes = 100'000'000;  // The format's own limit.

struct StoredType {
  std::string_view name;
  DType dtype;
};

constexpr std::array<StoredType, 18> stored_types = {{
    {"BOOL", DType::boolean},
    {"U8", DType::u8},
    {"I8", DType::i8},
    {"U16", DType::u16},
    {"I16", DType::i16},
    {"U32", DType::u32},
    {"I32", DType::i32},
    {"U64", DType::u64},
    {"I64", DType::i64},
    {"F16", DType::f16},
    {"BF16", DType::bf16},
    {"F32", DType::f32},
    {"F64", DType::f64},
    {"F8_E4M3", DType::e4m3fn},
    {"F8_E4M3FNUZ", DType::e4m3fnuz},
    {"F8_E5M2", DType::e5m2},
    {"F8_E8M0", DType::ue8m0},
    {"F4", DType::e2m1},
}};

std::ifstream open(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "cannot be read: {}", std::generic_category().message(errno));
  return file;
}

void read_bytes(std::ifstream& file, void* into, Index count) {
  require(count == 0 || file.read(static_cast<char*>(into), count).good(),
          "cannot be read to its end");
}

/// A large tensor is not copied, if it is aligned and its file can be mapped.
std::optional<Tensor> mapped(const std::string& path, const StoredTensor& stored) {
  constexpr Index min_bytes = 4 << 20;
  const Index bytes = byte_size(stored.dtype, stored.shape);
  if (bytes < min_bytes || stored.start % divide_up(bits_of(stored.dtype), 8) != 0)
    return std::nullopt;
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const Index skipped = stored.start % sysconf(_SC_PAGESIZE);
  void* const start = mmap(nullptr, skipped + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, file,
                           stored.start - skipped);
  close(file);
  if (start == MAP_FAILED) return std::nullopt;
  return Tensor::mapping({static_cast<std::byte*>(start) + skipped, stored.dtype, stored.shape});
}

std::vector<Index> sizes_in(const json& entry, const char* key) {
  const auto is_size = [](const json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() <= INT64_MAX;
  };
  require(entry.contains(key) && entry[key].is_array() &&
              std::all_of(entry[key].begin(), entry[key].end(), is_size),
          "\"{}\" must be a list of whole numbers that are not negative", key);
  return entry[key];
}

StoredTensor read_entry(const json& entry, Index data_start, Index data_bytes) {
  require(entry.contains("dtype") && entry["dtype"].is_string(), "it has no \"dtype\"");
  StoredTensor tensor{find_named(stored_types, entry["dtype"].get<std::string>(), "type").dtype,
                      sizes_in(entry, "shape")};
  require(tensor.shape.size() <= 8, "it has {} axes, and the limit is 8", tensor.shape.size());
  const Index bytes = byte_size(tensor.dtype, tensor.shape);
  const std::vector<Index> offsets = sizes_in(entry, "data_offsets");
  require(offsets.size() == 2 && offsets[1] - offsets[0] == bytes,
          "\"data_offsets\" must be a start and an end that lie {} bytes apart, for {}", bytes,
          describe(tensor.dtype, tensor.shape));
  require(offsets[1] <= data_bytes,
          "it ends at byte {} of the data, which has only {}; is the file cut off?", offsets[1],
          data_bytes);
  tensor.start = data_start + offsets[0];
  return tensor;
}

void require_no_gaps(const Named<StoredTensor>& tensors, Index position, Index file_bytes) {
  std::vector<std::tuple<Index, Index, std::string_view>> spans;
  spans.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) {
    spans.emplace_back(tensor.start, byte_size(tensor.dtype, tensor.shape), name);
  }
  std::ranges::sort(spans);
  for (const auto& [start, bytes, name] : spans) {
    require(start == position, "the tensor {} {}", quote(name),
            start < position ? "overlaps another" : "has a gap before it");
    position += bytes;
  }
  require(position == file_bytes, "{} bytes at the end belong to no tensor", file_bytes - position);
}

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

SafetensorsHeader read_safetensors_header(const std::string& path) {
  std::error_code error;
  const auto file_bytes = static_cast<Index>(std::filesystem::file_size(path, error));
  require(!error, "cannot be read: {}",
          error == std::errc::not_supported ? "it is not a regular file" : error.message());
  require(file_bytes >= 10, "not a safetensors file: it has only {} bytes", file_bytes);
  std::ifstream file = open(path);
  std::uint64_t length = 0;
  read_bytes(file, &length, sizeof length);
  require(length <= max_header_bytes,
          "not a safetensors file: its first 8 bytes are not a header length of up to 100 MB");
  const auto data_start = static_cast<Index>(sizeof length + length);
  require(data_start <= file_bytes,
          "the header ends at byte {}, but the file has only {}; is it cut off?", data_start,
          file_bytes);
  std::string text(length, ' ');
  read_bytes(file, text.data(), std::ssize(text));
  json entries = parse_json(text, "the header");
  require(entries.is_object(), "the header is not a JSON object");

  SafetensorsHeader header;
  const json metadata = entries.value("__metadata__", json());
  require(metadata.is_object() || metadata.is_null(), "the metadata is not a JSON object");
  for (const auto& [key, value] : metadata.items()) {
    require(value.is_string(), "the metadata {} must be a string", quote(key));
    header.metadata[key] = value;
  }
  entries.erase("__metadata__");
  for (const auto& [name, entry] : entries.items()) {
    try {
      header.tensors[name] = read_entry(entry, data_start, file_bytes - data_start);
    } catch (const InputError& cause) {
      throw InputError(fmt::format("the tensor {}: {}", quote(name), cause.what()));
    }
  }
  require_no_gaps(header.tensors, data_start, file_bytes);
  return header;
}

Named<Tensor> read_safetensors(const std::string& path, const SafetensorsHeader& header) {
  std::ifstream file = open(path);
  Named<Tensor> tensors;
  for (const auto& [name, stored] : header.tensors) {
    if (std::optional<Tensor> large = mapped(path, stored)) {
      tensors[name] = *std::move(large);
      continue;
    }
    const auto bytes = (tensors[name] = Tensor(stored.dtype, stored.shape)).view().bytes();
    file.seekg(stored.start);
    read_bytes(file, bytes.data(), std::ssize(bytes));
  }
  return tensors;
}

void write_safetensors(const std::string& path, const Named<std::string>& metadata,
                       const Named<ConstView>& tensors) {
  json entries = {{"__metadata__", metadata}};
  std::vector<std::string_view> parts(2);
  std::size_t position = 0;
  // The widest first, so that each is aligned in a mapped file.
  for (Index bits = 64; bits >= 4; bits /= 2) {
    for (const auto& [name, view] : tensors) {
      if (bits_of(view.dtype) != bits) continue;
      const auto* type = std::ranges::find(stored_types, view.dtype, &StoredType::dtype);
      parts.push_back(text_of(view.bytes()));
      entries[name] = {{"dtype", type == stored_types.end() ? "U8" : type->name},
                       {"shape", view.shape},
                       {"data_offsets", {position, position + parts.back().size()}}};
      position += parts.back().size();
    }
  }
  std::string header = entries.dump(-1, ' ', false, json::error_handler_t::replace);
  header.resize(round_up(std::ssize(header), 8), ' ');
  const std::uint64_t length = header.size();
  parts[0] = text_of(std::as_bytes(std::span(&length, 1)));
  parts[1] = header;
  write_file(path, parts);
}

}  // namespace tokenyard::app
