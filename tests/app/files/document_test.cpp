#include "app/files/document.h"

#include "tests/support/support.h"

namespace tokenyard::test::document_test {
namespace {

Node parse(const std::string& yaml) { return parse_document(yaml, "f.yaml", ""); }
std::string refusal(const std::string& yaml) {
  return error_of([&] { parse(yaml); });
}

std::string flat(const Node& node) {
  std::string shown = node.text.value_or("");
  for (const Node::Entry& entry : node.entries)
    shown += "(" + entry.key + " " + flat(entry.value) + ")";
  return shown;
}

TEST_CASE("a repeated key is an error at any depth") {
  CHECK(refusal("a: 1\nb:\n  c: 1\n  c: 2\n") ==
        R"(f.yaml:4:3: the key "c" is repeated; the first is on line 3)");
  CHECK(text(refusal(R"({"a": 1, a: 2})")) == has("f.yaml:1:10: the key \"a\" is repeated"));
}

TEST_CASE("what cannot be read whole is refused at its place") {
  CHECK(text(refusal("a: {b: 1\nc: 2\n")) == has("f.yaml:2:2: bad syntax"));
  CHECK(refusal("a: 1\n---\nb: 2\n") == "f.yaml:3:1: a second document starts here");
  CHECK(text(refusal("a: !include b.yaml")) == has("f.yaml:1:4: tags"));
  CHECK(refusal("```yaml\na: 1") == R"(f.yaml:1:1: bad syntax: unknown token, in "```yaml")");
  CHECK(text(refusal("[a]: 1")) == has("a key must be a name"));
  CHECK(text(refusal("{a: 1},")) == has("f.yaml:1:7: bad syntax"));
  CHECK(text(refusal("a:\n\tb: 1\n")) == has("tab"));
}

TEST_CASE("marks of other editors and tools change nothing") {
  for (const char* yaml : {"\ufeffa: {b: 1}", "a:\r\n  b: 1\r\n", "# c\ra:\r\u00a0 b:\u00a01",
                           "---\na: {b: '1'} # c\n...\n---\n", "{\n\t\"a\":{\"b\":1}\n}"}) {
    CHECK(flat(parse(yaml)) == "(a (b 1))");
  }
  CHECK(flat(parse("a: &x {b: 1}\nc: *x")) == "(a (b 1))(c (b 1))");
}

TEST_CASE("a small file cannot make a huge tree") {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    const std::string name = "a" + std::to_string(level);
    laughs.append(name).append(": &").append(name).append(" [");
    for (int copy = 0; copy < 8; ++copy) laughs += "*a" + std::to_string(level - 1) + ", ";
    laughs += "]\n";
  }
  CHECK(text(refusal(laughs)) == has("too many values"));
  std::string keys;
  for (int key = 0; key < 20000; ++key) keys += std::to_string(key) + ": 1\n";
  CHECK(text(refusal(keys)) == has("at most 16384 keys"));
  CHECK(text(refusal("a: &x [*x]")) == has("inside itself"));
  CHECK(text(refusal(std::string(5000, '[') + std::string(5000, ']'))) ==
        has("nested more than 64"));
}

TEST_CASE("an overlay merges mappings, refines names and replaces all else") {
  Node base = parse("a: {b: 1, c: 2}\nd: {e: 3}\nf: name");
  overlay(base, parse("a: {c: 4}\nd: none\nf: {g: 5}"));
  CHECK(flat(base) == "(a (b 1)(c 4))(d none)(f name(g 5))");
}

TEST_CASE("settings replace their values in order") {
  Node root = parse("a: {b: 1}\nc: 2");
  assign(root, {"a=name", "a.d=5", "c.e=3", "c={e: x=y}"});
  CHECK(flat(root) == "(a name(d 5))(c (e x=y))");
  CHECK(error_of([&] { assign(root, {"a"}); }) ==
        R"(--set "a": expected KEY=VALUE, as in cluster.nodes=4)");
}

}  // namespace
}  // namespace tokenyard::test::document_test
