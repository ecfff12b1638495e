// For mutants.py, which writes `a OP b` as `a OP Site{n} OP b`. So one build holds every mutant.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <type_traits>

namespace mutants {

constexpr long kinds = 3;  ///< Of each site: another operator, one more, and only 16 bits.
constexpr long most_mutants = 4096;
constexpr long name_bytes = 96;

inline const long active = std::getenv("MUTANT") == nullptr ? -1 : std::atol(std::getenv("MUTANT"));
/// In a survey, the current case's row of a file: the mutants that would change some value in it.
inline char* reached = nullptr;

/// The row ends with the name of the case.
inline void begin_case(const std::string& name) {
  static long cases = 0;
  const char* path = std::getenv("MUTANT_SURVEY");
  if (path == nullptr) return;
  static const int file = open(path, O_RDWR);
  reached = static_cast<char*>(
      mmap(nullptr, most_mutants, PROT_WRITE, MAP_SHARED, file, cases++ * most_mutants));
  name.copy(reached + most_mutants - name_bytes, name_bytes);
}

template <class T>
T choose(long mutant, T right, T wrong) {
  if (reached != nullptr && reached[mutant] == 0 && wrong != right) reached[mutant] = 1;
  return mutant == active ? wrong : right;
}

inline bool keeps_statement(long site) { return choose(site * kinds, true, false); }

struct Site {
  long number;
};

template <class T>
struct Left {
  T value;
  long first;
};

template <class T>
T with_size_faults(long first, T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) > 2) {
    value = choose<T>(first + 1, value, value + 1);
    return choose<T>(first + 2, value, static_cast<std::int16_t>(value));
  }
  return value;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are operators.
#define TOKENYARD_MUTATE(OP, OTHER)                                               \
  template <class A>                                                              \
  Left<A> operator OP(A a, Site site) {                                           \
    return {a, site.number * kinds};                                              \
  }                                                                               \
  template <class A, class B>                                                     \
  auto operator OP(const Left<A>& left, B b) {                                    \
    const A& a = left.value;                                                      \
    auto right = a OP b;                                                          \
    if (reached == nullptr && active / kinds != left.first / kinds) return right; \
    if constexpr (requires {                                                      \
                    right = a OTHER b;                                            \
                    right != right;                                               \
                  })                                                              \
      right = choose<decltype(right)>(left.first, right, a OTHER b);              \
    return with_size_faults(left.first, right);                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_MUTATE(<, <=)
TOKENYARD_MUTATE(<=, <)
TOKENYARD_MUTATE(>, >=)
TOKENYARD_MUTATE(>=, >)
TOKENYARD_MUTATE(==, !=)
TOKENYARD_MUTATE(!=, ==)
TOKENYARD_MUTATE(+, -)
TOKENYARD_MUTATE(-, +)
TOKENYARD_MUTATE(*, +)
TOKENYARD_MUTATE(/, %)
TOKENYARD_MUTATE(%, /)
#undef TOKENYARD_MUTATE

}  // namespace mutants
