// YAML and JSON as a tree in which every key and value knows its place. Keys are in lower case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tokenyard::app {

template <class Value>
struct Keyed {
  std::string key;
  Location place;
  Value value;
};

/// A value. With neither text nor entries it is empty. `overlay` and `assign` can give it both: the
/// text then names what the entries refine, as in `model: deepseek-v3` with `--set model.top_k=4`.
struct Node {
  using Entry = Keyed<Node>;

  Location place;
  /// Where a relative path in `text` starts from. Empty for the working directory.
  std::string folder = {};
  std::optional<std::string> text = {};
  std::vector<Entry> entries = {};
  bool is_list = false;  ///< Its entries have no keys.

  bool is_empty() const;
  /// Whether it is just the word by which something is switched off.
  bool is_none() const;
  const Node* find(std::string_view key) const;
  /// The entry for `key`, which is added empty if it is missing.
  Node& child(const std::string& key, const Location& key_place);
  std::optional<Node> take(std::string_view key);
};

/// Throws InputError for bad syntax, a repeated key, a second document, or too large a tree.
Node parse_document(const std::string& text, const std::string& source, const std::string& folder);

/// `text` as a value in YAML, in quotes if it needs them.
std::string yaml_scalar(const std::string& text);

/// On one line, as `--set` takes it.
std::string flow_text(const Node& node);

/// Each single value or list under a mapping, with the dotted path to it.
std::vector<Keyed<const Node*>> leaves_of(const Node& node);

/// Lays `top` over `base`: a mapping merges key by key, and anything else replaces what was there.
void overlay(Node& base, Node top);

/// What the messages about a setting's value start with.
Location place_of_setting(const std::string& setting);

/// Applies settings such as "cluster.nodes=4" in order. Each replaces the value at its path.
void assign(Node& root, const std::vector<std::string>& settings);

}  // namespace tokenyard::app
