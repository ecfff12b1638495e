#include "core/random.h"

#include <Random123/philox.h>

#include <algorithm>
#include <numeric>

namespace tokenyard {

Random::Random(std::uint64_t seed, Purpose purpose, Index major, Index minor)
    : key_{seed, static_cast<std::uint64_t>(purpose)},
      counter_{0, static_cast<std::uint64_t>(major), static_cast<std::uint64_t>(minor), 0} {}

std::uint64_t Random::bits() {
  if (unused_ == 0) {
    const auto block = r123::Philox4x64()({{counter_[0], counter_[1], counter_[2], counter_[3]}},
                                          {{key_[0], key_[1]}});
    std::ranges::copy(block.v, block_.begin());
    ++counter_[0];
    unused_ = block_.size();
  }
  return block_[block_.size() - unused_--];
}

Index Random::below(Index bound) {
  // Lemire's method: the high word of a product, redrawn where the low word would favour it.
  __extension__ using Wide = unsigned __int128;
  const auto range = static_cast<std::uint64_t>(bound);
  for (;;) {
    const Wide product = Wide{bits()} * range;
    const auto low = static_cast<std::uint64_t>(product);
    if (low >= range || low >= -range % range) return static_cast<Index>(product >> 64);
  }
}

float Random::unit() { return static_cast<float>((bits() >> 40) + 1) * 0x1p-24F; }

std::vector<Index> Random::permutation(Index size) {
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (Index left = size; left > 1; --left) std::swap(order[left - 1], order[below(left)]);
  return order;
}

}  // namespace tokenyard
