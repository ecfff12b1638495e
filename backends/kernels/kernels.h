// The headers of this folder are one exchange, compiled once for each place that it can run. A
// source file first defines TOKENYARD_KERNEL and TOKENYARD_SYSTEM, and in the latter namespace:
//
//   class System, a DeviceMemory made from a Group, with name, runs_on, has_own_memory, temporary,
//     launch, launch_rows, scan, sort and exchange;
//   to_bf16, to_e4m3 and add_one, for use inside kernels.
//
// `launch` calls a kernel once for each element. `launch_rows` gives each row a block of threads,
// and calls it with the row, the thread and their number. Both go in any order. A kernel captures
// only plain values and pointers to device memory. Nothing here comes from the reference, not even
// rounding.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "backends/backend.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM {

/// Device memory, not cleared. It may be dropped while kernels that use it are still queued.
template <class T>
class Array {
 public:
  Array() = default;
  Array(System& system, Index size)
      : bytes_(system.temporary(size * static_cast<Index>(sizeof(T)))), size_(size) {}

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

/// A thread starts so many loads before it waits for the first, which hides the memory's latency.
constexpr int loads_in_flight = 4;

/// Some rows of a tensor that starts on a multiple of 16 bytes.
template <class Byte>
struct Rows {
  Byte* data;
  Index row_bytes;
  const Index* numbers = nullptr;  ///< Null counts from 0.

  TOKENYARD_KERNEL Byte* operator[](Index i) const {
    return data + (numbers != nullptr ? numbers[i] : i) * row_bytes;
  }
};
using SourceRows = Rows<const std::byte>;

template <class Unit, class Source>
void copy_units(System& system, Source source, Rows<std::byte> target, Index rows) {
  const int width = static_cast<int>(target.row_bytes / sizeof(Unit));
  system.launch_rows(rows, divide_up(width, loads_in_flight),
                     [=] TOKENYARD_KERNEL(Index row, int thread, int threads) {
                       const auto* from = reinterpret_cast<const Unit*>(source[row]);
                       auto* to = reinterpret_cast<Unit*>(target[row]);
                       for (int first = thread; first < width; first += loads_in_flight * threads) {
                         Unit held[loads_in_flight] = {};  // NOLINT(modernize-avoid-c-arrays)
                         for (int i = 0; i < loads_in_flight; ++i) {
                           if (first + i * threads < width) held[i] = from[first + i * threads];
                         }
                         for (int i = 0; i < loads_in_flight; ++i) {
                           if (first + i * threads < width) to[first + i * threads] = held[i];
                         }
                       }
                     });
}

/// `source[i]` gives the start of a row.
template <class Source>
void copy_rows(System& system, Source source, Rows<std::byte> target, Index rows) {
  if (target.row_bytes % 16 == 0) {
    copy_units<Word>(system, source, target, rows);
  } else {
    copy_units<std::byte>(system, source, target, rows);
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

/// What a thread loads of a row at once: 1 or 8 values, of F32 if `Wide` and else of BF16.
template <bool Wide, int Count>
struct Piece {
  static constexpr int count = Count;
  using Value = std::conditional_t<Wide, std::uint32_t, std::uint16_t>;
  using Unit = std::conditional_t<Count == 1, Value, Word>;

  TOKENYARD_KERNEL Lanes lanes() const {
    Lanes all;
    for (int i = 0; i < Count; ++i) {
      std::uint32_t bits = 0;
      if constexpr (Count == 1) {
        bits = std::uint32_t{units[0]} << (Wide ? 0 : 16);
      } else if constexpr (Wide) {
        bits = units[i / 4].parts[i % 4];
      } else {
        bits = units[0].parts[i / 2] >> (i % 2 * 16) << 16;
      }
      all.at[i] = same_bits<float>(bits);
    }
    return all;
  }

  Unit units[Wide && Count > 1 ? 2 : 1];  // NOLINT(modernize-avoid-c-arrays)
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

  /// Values of the same type, in another place.
  TOKENYARD_KERNEL Reals at(const void* values) const {
    Reals moved = *this;
    moved.data = const_cast<void*>(values);
    return moved;
  }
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
    if (count == 1) return {{(*this)[first]}};
    return wide ? Piece<true, 8>(static_cast<Piece<true, 8>*>(data)[first / 8]).lanes()
                : Piece<false, 8>(static_cast<Piece<false, 8>*>(data)[first / 8]).lanes();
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
