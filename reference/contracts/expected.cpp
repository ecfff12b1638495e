#include "reference/contracts/expected.h"

namespace tokenyard::reference {

Term term_of(std::string name, std::span<const Range> values, double coherence) {
  Term term{std::move(name), std::vector<float>(values.size())};
  double radii = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].is_bounded()) continue;
    term.values[i] = static_cast<float>(values[i].middle());
    radii += values[i].radius() * values[i].radius();
    squares += values[i].middle() * values[i].middle();
  }
  term.error = squares > 0 ? coherence * std::sqrt(radii / squares) : 0;
  return term;
}

}  // namespace tokenyard::reference
