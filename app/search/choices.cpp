#include "app/search/choices.h"

namespace tokenyard::app {

Choices merged(const Choices& under, Choices over) {
  over.insert(under.begin(), under.end());
  std::erase_if(over, [](const auto& own) { return own.second.empty(); });
  return over;
}

std::vector<std::string> settings_for(const Choices& choices) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : choices) {
    if (!value.empty()) settings.push_back(fmt::format("{}={}", key, value));
  }
  return settings;
}

std::vector<Index> powers_of_two(Index least, Index most) {
  std::vector<Index> all;
  for (Index value = least; value <= most; value *= 2) all.push_back(value);
  return all;
}

Choices climb(Choices start, const std::vector<Alternatives>& axes,
              const std::function<double(const Choices&)>& merit) {
  double best = merit(start);
  for (const Alternatives& axis : axes) {
    const Choices from = start;
    for (const Choices& alternative : axis) {
      Choices other = merged(from, alternative);
      if (const double own = merit(other); own > best * 1.005) {
        best = own;
        start = std::move(other);
      }
    }
  }
  return start;
}

const Node* OpenScenario::find(std::string_view key) const {
  const Node* node = &document;
  for (std::size_t start = 0; node != nullptr && start <= key.size();) {
    const std::size_t end = std::min(key.find('.', start), key.size());
    node = node->find(key.substr(start, end - start));
    start = end + 1;
  }
  return node;
}

Node OpenScenario::with(const Choices& choices) const {
  Node own = document;
  assign(own, settings_for(choices));
  return own;
}

}  // namespace tokenyard::app
