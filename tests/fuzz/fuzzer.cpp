// libFuzzer's entry. scripts/fuzz builds it, and runs it beside the files that the samples name.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <random>

#include "core/memory.h"
#include "core/require.h"
#include "tests/fuzz/readers.h"

/// The sanitizer cannot run under a limit on memory, so this is linked in place of the real guard.
void tokenyard::require_memory(double bytes, std::string_view what) {
  require(!(bytes > 256e6), "{} would take too much memory", what);
}

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokenyard::test::give_to_readers({reinterpret_cast<const char*>(data), size}, ".");
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Random bytes seldom get past a parser, so half of the time a number becomes an awkward one.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  constexpr std::array awkward = {"0",
                                  "1",
                                  "-1",
                                  "3",
                                  "0.5",
                                  "1e-320",
                                  "1e308",
                                  "8192",
                                  "65536",
                                  "1048576",
                                  "2147483648",
                                  "4294967296",
                                  "9223372036854775807",
                                  "null",
                                  "[]",
                                  "{}",
                                  "\"\"",
                                  ""};
  std::mt19937 random(seed);
  std::string text(data, data + size);
  std::uint64_t header = 0;
  if (tokenyard::test::has_tensors(text)) std::memcpy(&header, data, sizeof header);
  const std::size_t first = header > 0 ? sizeof header : 0;
  const std::size_t span = header > 0 ? std::min(header, size) : size;
  const std::size_t start = text.find_first_of("0123456789", first + random() % (span + 1));
  if (random() % 2 == 0 || start >= first + span) return LLVMFuzzerMutate(data, size, most);
  const std::size_t from = text.find_last_not_of("0123456789.", start) + 1;
  text.replace(from, text.find_first_not_of("0123456789.", start) - from,
               awkward.at(random() % awkward.size()));
  if (text.size() > most) return size;
  std::ranges::copy(text, data);
  if (header > 0) {
    header += text.size() - size;
    std::memcpy(data, &header, sizeof header);
  }
  return text.size();
}

// NOLINTEND(readability-identifier-naming)
