// Typed values out of a document. Every failure is an InputError at the value's place.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "app/files/document.h"
#include "core/keys.h"

namespace tokenyard::app {

/// Runs `read`, and gives a place to the InputError that it may throw.
template <class Error = InputError, class Read>
decltype(auto) at_place(const Location& place, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw Error(place, error.what());
  }
}

/// A node with the dotted path that leads to it, for messages.
class Field {
 public:
  Field(const Node& node, std::string path) : node_(&node), path_(std::move(path)) {}

  const Node& node() const { return *node_; }
  const Location& place() const { return node_->place; }
  template <class Error = InputError>
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(place(), subject() + " " + cause);
  }
  /// A warning that starts with the place and the path.
  std::string remark(const std::string& words) const;

  /// Refuses anything but a mapping whose keys are all among `keys`.
  void allow_keys(const NameList& keys) const;
  /// The same, and sets the target of each key. Sections, lists and `none` are left to the caller.
  void read(const Keys& keys) const;
  /// Of a number or a quantity; or the position of a name.
  double value(const ValueSpec& spec) const;
  std::optional<Field> find(std::string_view key) const;
  /// Refuses a mapping without `key`.
  Field operator[](std::string_view key) const;
  void require_key(std::string_view key) const { (*this)[key]; }

  const std::string& text() const;
  bool is_word(std::string_view word) const;
  bool boolean() const;
  double number(double least, double most) const;
  Index integer(Index least, Index most) const;

  /// A value with a unit, whose limits are written the same way.
  template <class Parse>
  auto quantity(const Parse& parse, std::string_view least, std::string_view most) const {
    const std::string& written = text();
    const auto value = at_place(place(), [&] { return parse(written); });
    if (value < parse(least) || value > parse(most)) refuse_range(least, most);
    return value;
  }

  /// The entry of `table` that this value names, in any case.
  template <class Table>
  auto one_of(const Table& table, std::string_view what) const {
    const std::string name = lower_case(text());
    return at_place(place(), [&] { return find_named(table, name, what); });
  }

  /// The value of an enum whose names are `table`, in its order.
  template <class Enum, class Table>
  Enum enumerator(const Table& table, std::string_view what) const {
    return static_cast<Enum>(value(tokenyard::value::name(names_in(table), what)));
  }

  template <class T>
  T choice(std::initializer_list<Choice<T>> choices, std::string_view what) const {
    return one_of(choices, what).value;
  }

 private:
  std::string subject() const { return path_.empty() ? "the file" : path_; }
  [[noreturn]] void refuse_range(std::string_view least, std::string_view most) const;

  const Node* node_;
  std::string path_;
};

/// The mapping for a node that may be just the value of one key, as `routing: zipf` is for `kind`.
Node in_full(Node node, const std::string& key);

}  // namespace tokenyard::app
