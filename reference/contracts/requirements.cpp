#include "reference/contracts/requirements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace tokenyard::reference {
namespace {

template <class T>
Constraint among(std::string quantity, T value, const std::vector<T>& allowed) {
  return {std::move(quantity),
          fmt::format("{}{}", allowed.size() > 1 ? "one of " : "", fmt::join(allowed, ", ")),
          fmt::to_string(value), std::ranges::count(allowed, value) > 0};
}

}  // namespace

Constraint at_least(std::string quantity, Index value, Index least) {
  return {std::move(quantity), fmt::format("at least {}", least), fmt::to_string(value),
          value >= least};
}

Constraint at_most(std::string quantity, Index value, Index most) {
  return {std::move(quantity), fmt::format("at most {}", most), fmt::to_string(value),
          value <= most};
}

Constraint multiple(std::string quantity, Index value, Index factor) {
  return {std::move(quantity), fmt::format("a multiple of {}", factor), fmt::to_string(value),
          value % factor == 0};
}

Constraint one_of(std::string quantity, Index value, const std::vector<Index>& allowed) {
  return among(std::move(quantity), value, allowed);
}

Constraint one_of(std::string quantity, DType value, const std::vector<DType>& allowed) {
  std::vector<std::string_view> names(allowed.size());
  std::ranges::transform(allowed, names.begin(), name_of);
  return among(std::move(quantity), name_of(value), names);
}

Requirements& Requirements::add(const std::vector<Constraint>& more) {
  constraints.insert(constraints.end(), more.begin(), more.end());
  return *this;
}

Index Requirements::bytes() const {
  Index total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes;
  return total;
}

std::vector<std::string> Requirements::broken() const {
  std::vector<std::string> sentences;
  for (const Constraint& limit : constraints) {
    if (limit.holds) continue;
    sentences.push_back(fmt::format("{} needs {} to be {}, not {}", library, limit.quantity,
                                    limit.must_be, limit.value));
  }
  return sentences;
}

void Requirements::enforce() const {
  for (const std::string& sentence : broken()) throw InputError(sentence);
}

}  // namespace tokenyard::reference
