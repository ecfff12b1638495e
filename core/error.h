#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tokenyard {

enum ExitStatus : std::uint8_t { fine = 0, failed = 1, bad_input = 2, unavailable = 3 };

/// A place in the user's input. Lines and columns count from 1; line 0 means all of `source`.
struct Location {
  std::string source;
  int line = 0;
  int column = 0;

  bool operator==(const Location&) const = default;
};

/// Bad usage, a malformed file or an invalid input.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause);
  InputError(const Location& place, const std::string& cause);

  /// Null if it has none.
  const Location* place() const { return place_.get(); }
  /// `what` without the place.
  const char* cause() const { return what() + cause_start_; }

 private:
  std::shared_ptr<const Location> place_;
  std::size_t cause_start_ = 0;
};

/// Values that are each valid, and do not fit together. A search rejects the one candidate for it.
class ConfigConflict : public InputError {
 public:
  using InputError::InputError;
};

/// The backend asked for cannot run on this machine or in this build.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A user's text with its control characters escaped, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// The same in quotes and shortened, for use in a message.
std::string quote(std::string_view text);

/// Says that `name` is not a known `what`, and gives the nearest valid name or else all of them.
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string_view>& valid);

/// In ASCII's letters alone, whatever the locale.
std::string lower_case(std::string_view text);
bool same_name(std::string_view a, std::string_view b);

template <class T>
struct Choice {
  std::string_view name;
  T value;
};

/// Of an entry of a table, which may be just its name.
template <class Entry>
std::string_view entry_name(const Entry& entry) {
  if constexpr (requires { entry.name; }) {
    return entry.name;
  } else {
    return entry;
  }
}

/// The entry of `table` with that name. Throws InputError if there is none.
template <class Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view what) {
  std::vector<std::string_view> valid;
  for (const auto& entry : table) {
    if (entry_name(entry) == name) return entry;
    valid.push_back(entry_name(entry));
  }
  throw InputError(unknown_name(what, name, valid));
}

}  // namespace tokenyard
