#include "app/files/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/units.h"

namespace tokenyard::app {

std::string Field::remark(const std::string& words) const {
  return InputError(place(), subject() + " " + words).what();
}

void Field::refuse_range(std::string_view least, std::string_view most) const {
  refuse(fmt::format("must be from {} to {}, not {}", least, most, quote(text())));
}

void Field::allow_keys(const NameList& keys) const {
  if (node_->text || node_->is_list) {
    refuse(fmt::format("must be a mapping, with keys out of: {}", fmt::join(keys, ", ")));
  }
  for (const Node::Entry& entry : node_->entries) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    throw InputError(entry.place,
                     unknown_name(path_.empty() ? "key" : path_ + " key", entry.key, keys));
  }
}

void Field::read(const Keys& keys) const {
  allow_keys(names_in(keys));
  for (const Key& key : keys) {
    const std::optional<Field> field =
        key.fallback.is_required ? (*this)[key.name] : find(key.name);
    const ValueSpec& spec = key.value;
    if (!field && key.fallback.value) spec.set(real(key.fallback.value()));
    if (!field || !spec.set || field->is_word(spec.word)) continue;
    if (spec.list_of.empty() || !field->node().is_list) spec.set(field->value(spec));
  }
}

double Field::value(const ValueSpec& spec) const {
  using Type = ValueSpec::Type;
  if (spec.type == Type::boolean) return boolean() ? 1 : 0;
  if (spec.type == Type::quantity) return quantity(spec.parse, spec.names[0], spec.names[1]);
  if (spec.type == Type::name)
    return real(std::ranges::find(spec.names, one_of(spec.names, spec.what)) - spec.names.begin());
  if (spec.type == Type::number) return number(spec.least, spec.most);
  return real(
      integer(std::llround(spec.least), spec.cap != nullptr ? *spec.cap : std::llround(spec.most)));
}

std::optional<Field> Field::find(std::string_view key) const {
  const Node* value = node_->find(key);
  if (value == nullptr) return std::nullopt;
  return Field(*value, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key));
}

Field Field::operator[](std::string_view key) const {
  if (auto value = find(key)) return *value;
  refuse("lacks the key " + quote(key));
}

const std::string& Field::text() const {
  if (node_->is_list) refuse("must be a single value, not a list");
  if (!node_->entries.empty()) {
    const Node::Entry& entry = node_->entries.front();
    throw InputError(entry.place, fmt::format("{} is a single value, and has no key {}", subject(),
                                              quote(entry.key)));
  }
  if (!node_->text) refuse("has no value");
  return *node_->text;
}

bool Field::is_word(std::string_view word) const {
  return node_->entries.empty() && node_->text && !word.empty() && same_name(*node_->text, word);
}

bool Field::boolean() const {
  return choice<bool>({{"true", true}, {"false", false}}, "truth value");
}

double Field::number(double least, double most) const {
  const std::string& written = text();
  const double value = at_place(place(), [&] { return parse_number(written); });
  if (value < least || value > most) refuse_range(fmt::to_string(least), fmt::to_string(most));
  return value;
}

Index Field::integer(Index least, Index most) const {
  const std::string& written = text();
  const double value = at_place(place(), [&] { return parse_number(written); });
  if (value < real(least) || value > real(most))
    refuse_range(fmt::to_string(least), fmt::to_string(most));
  if (value != std::floor(value)) refuse("must be a whole number, not " + quote(text()));
  return static_cast<Index>(value);
}

Node in_full(Node node, const std::string& key) {
  std::optional<std::string> text = std::exchange(node.text, std::nullopt);
  if (text && node.find(key) == nullptr)
    node.child(key, node.place) = {node.place, node.folder, text};
  return node;
}

}  // namespace tokenyard::app
