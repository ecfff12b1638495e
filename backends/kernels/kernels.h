// The headers of this folder are one exchange, compiled once for each place that it can run. A
// source file first defines TOKENYARD_KERNEL and TOKENYARD_SYSTEM, and in the latter namespace:
//
//   class System, a DeviceMemory made from a Group, with name, runs_on, has_own_memory, launch,
//     scan, sort and exchange;
//   to_bf16, to_e4m3 and add_one, for use inside kernels.
//
// A kernel is called once for each element, in any order, and captures only plain values and
// pointers to device memory. Nothing here comes from the reference, not even rounding.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "backends/backend.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM {

/// Device memory, not cleared.
template <class T>
class Array {
 public:
  Array() = default;
  Array(System& system, Index size)
      : bytes_(system.allocate(size * static_cast<Index>(sizeof(T)))), size_(size) {}

  T* data() const { return reinterpret_cast<T*>(bytes_.get()); }
  Index size() const { return size_; }

 private:
  std::shared_ptr<std::byte> bytes_;
  Index size_ = 0;
};

template <class T>
std::vector<Index> download(System& system, const T* values, Index count) {
  std::vector<T> copy(count);
  system.copy(copy.data(), values, count * static_cast<Index>(sizeof(T)));
  return {copy.begin(), copy.end()};
}

/// The elements of a tensor of I32 or I64.
struct Integers {
  explicit Integers(const ConstView& view)
      : data(const_cast<std::byte*>(view.data)), wide(view.dtype == DType::i64) {}

  TOKENYARD_KERNEL Index operator[](Index i) const {
    return wide ? static_cast<Index*>(data)[i] : static_cast<std::int32_t*>(data)[i];
  }
  TOKENYARD_KERNEL void set(Index i, Index value) const {
    if (wide) {
      static_cast<Index*>(data)[i] = value;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }

  void* data;
  bool wide;
};

inline void write_integers(System& system, const View& to, const Index* values) {
  const Integers out(to);
  system.launch(to.size(), [=] TOKENYARD_KERNEL(Index i) { out.set(i, values[i]); });
}

inline void write_integers(System& system, const View& to, const std::vector<Index>& values) {
  const Array<Index> staged(system, std::ssize(values));
  system.copy(staged.data(), values.data(), std::ssize(values) * 8);
  write_integers(system, to, staged.data());
}

inline void fill_integers(System& system, const View& to, Index value) {
  const Integers out(to);
  system.launch(to.size(), [=] TOKENYARD_KERNEL(Index i) { out.set(i, value); });
}

/// The first `count` entries of a tensor of indices.
inline Array<Index> widened(System& system, const ConstView& view, Index count) {
  const Array<Index> wide(system, count);
  Index* out = wide.data();
  const Integers in(view);
  system.launch(count, [=] TOKENYARD_KERNEL(Index i) { out[i] = in[i]; });
  return wide;
}

/// How often each of 0 to `size` - 1 occurs. Other values are not counted.
inline std::vector<Index> count_values(System& system, const Array<Index>& values, Index size) {
  const Array<Index> totals(system, size);
  Index* counts = totals.data();
  const Index* in = values.data();
  system.launch(size, [=] TOKENYARD_KERNEL(Index i) { counts[i] = 0; });
  system.launch(values.size(), [=] TOKENYARD_KERNEL(Index i) {
    if (in[i] >= 0 && in[i] < size) add_one(counts + in[i]);
  });
  return download(system, counts, size);
}

/// What one thread moves at once. Neighbouring threads take neighbouring words.
struct alignas(16) Word {
  std::uint32_t parts[4];  // NOLINT(modernize-avoid-c-arrays): std::array is host code.
};

/// Row i goes from row `from_rows[i]` to row `to_rows[i]`. A null list counts from 0.
struct RowCopy {
  const std::byte* from;
  const Index* from_rows;
  std::byte* to;
  const Index* to_rows;
};

template <class Unit>
void copy_units(System& system, RowCopy copy, Index rows, Index row_bytes) {
  const Index width = row_bytes / static_cast<Index>(sizeof(Unit));
  system.launch(rows * width, [=] TOKENYARD_KERNEL(Index i) {
    const Index row = i / width;
    const Index from = copy.from_rows != nullptr ? copy.from_rows[row] : row;
    const Index to = copy.to_rows != nullptr ? copy.to_rows[row] : row;
    reinterpret_cast<Unit*>(copy.to)[to * width + i % width] =
        reinterpret_cast<const Unit*>(copy.from)[from * width + i % width];
  });
}

/// Both tensors must start on a multiple of 16 bytes.
inline void copy_rows(System& system, RowCopy copy, Index rows, Index row_bytes) {
  if (row_bytes % 16 == 0) {
    copy_units<Word>(system, copy, rows, row_bytes);
  } else {
    copy_units<std::byte>(system, copy, rows, row_bytes);
  }
}

inline void clear(System& system, const View& view) {
  std::byte* bytes = view.data;
  const Index size = std::ssize(view.bytes());
  system.launch(size / 16,
                [=] TOKENYARD_KERNEL(Index i) { reinterpret_cast<Word*>(bytes)[i] = Word{}; });
  system.launch(size % 16, [=] TOKENYARD_KERNEL(Index i) { bytes[size - 1 - i] = std::byte{0}; });
}

template <class To, class From>
TOKENYARD_KERNEL To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Eight consecutive values.
struct Lanes {
  float at[8] = {};  // NOLINT(modernize-avoid-c-arrays)
};

/// The elements of a tensor of BF16 or F32.
struct Reals {
  Reals() = default;
  Reals(const void* values, DType dtype)
      : data(const_cast<void*>(values)), wide(dtype == DType::f32) {
    if (!wide && dtype != DType::bf16)
      throw std::runtime_error("the kernels add BF16 and F32 only");
  }
  explicit Reals(const ConstView& view) : Reals(view.data, view.dtype) {}

  TOKENYARD_KERNEL float rounded(float value) const {
    return wide ? value : same_bits<float>(std::uint32_t{to_bf16(value)} << 16);
  }
  TOKENYARD_KERNEL float operator[](Index i) const {
    return wide ? static_cast<float*>(data)[i]
                : same_bits<float>(std::uint32_t{static_cast<std::uint16_t*>(data)[i]} << 16);
  }
  TOKENYARD_KERNEL void set(Index i, float value) const {
    if (wide) {
      static_cast<float*>(data)[i] = value;
    } else {
      static_cast<std::uint16_t*>(data)[i] = to_bf16(value);
    }
  }

  /// `count` is 1, or else 8 with `first` a multiple of it, which takes whole words.
  TOKENYARD_KERNEL Lanes load(Index first, Index count) const {
    Lanes lanes;
    if (count == 1) {
      lanes.at[0] = (*this)[first];
    } else if (wide) {
      for (Index half = 0; half < 2; ++half) {
        const Word word = static_cast<Word*>(data)[first / 4 + half];
        for (Index i = 0; i < 4; ++i) lanes.at[4 * half + i] = same_bits<float>(word.parts[i]);
      }
    } else {
      const Word word = static_cast<Word*>(data)[first / 8];
      for (Index i = 0; i < 8; ++i)
        lanes.at[i] = same_bits<float>(word.parts[i / 2] >> (i % 2 * 16) << 16);
    }
    return lanes;
  }

  TOKENYARD_KERNEL void store(Index first, Index count, const Lanes& lanes) const {
    Word word{};
    if (count == 1) {
      set(first, lanes.at[0]);
    } else if (wide) {
      for (Index half = 0; half < 2; ++half) {
        for (Index i = 0; i < 4; ++i)
          word.parts[i] = same_bits<std::uint32_t>(lanes.at[4 * half + i]);
        static_cast<Word*>(data)[first / 4 + half] = word;
      }
    } else {
      for (Index i = 0; i < 8; ++i)
        word.parts[i / 2] |= std::uint32_t{to_bf16(lanes.at[i])} << (i % 2 * 16);
      static_cast<Word*>(data)[first / 8] = word;
    }
  }

  void* data = nullptr;
  bool wide = false;
};

/// The values that a thread takes from a row of `columns`.
inline Index lanes_for(Index columns) { return columns % 8 == 0 ? 8 : 1; }

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM
