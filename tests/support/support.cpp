#include "tests/support/support.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/number.h"

namespace tokenyard::test {
namespace {

Words split(const std::string& line) {
  Words cells;
  std::istringstream stream(line + ",");
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

std::string shell_word(const std::string& word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "' ";
}

}  // namespace

std::string shared(const std::string& path) { return SOURCE_ROOT "/../shared/" + path; }

doctest::skip needs_shared() { return {!std::filesystem::exists(shared("measurements"))}; }

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<std::map<std::string, std::string>> read_csv(const std::string& path) {
  std::string text = read_file(path);
  std::erase(text, '\r');
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const Words header = split(line);
  std::vector<std::map<std::string, std::string>> rows;
  while (std::getline(lines, line)) {
    const Words cells = split(line);
    rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) rows.back()[header[i]] = cells.at(i);
  }
  return rows;
}

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "tokenyard-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& text) const {
  const std::filesystem::path file = path_ + "/" + name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

Outcome run_command(const Words& words) {
  const TempFolder folder;
  const std::string out = folder.path() + "/out";
  const std::string err = folder.path() + "/err";
  std::string command = "timeout 300 ";
  for (const std::string& word : words) command += shell_word(word);
  command += "</dev/null >" + shell_word(out) + "2>" + shell_word(err);
  // NOLINTNEXTLINE(bugprone-command-processor): each word is quoted.
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(out), read_file(err)};
}

Outcome run_program(Words arguments) {
  arguments.insert(arguments.begin(), PROGRAM);
  return run_command(arguments);
}

Outcome run_in(const std::string& folder, Words arguments, const std::string& before) {
  arguments.insert(arguments.begin(),
                   {"bash", "-ec", "cd \"$0\"\n" + before + "\nexec \"$@\"", folder, PROGRAM});
  return run_command(arguments);
}

Words mpirun(const std::string& ranks) {
  return {"mpirun",
          "--allow-run-as-root",
          "--oversubscribe",
          "--mca",
          "btl",
          "self,vader",
          "--mca",
          "oob_tcp_if_include",
          "lo",
          "-n",
          ranks};
}

Tensor bf16_rows(const std::vector<float>& values, Index columns) {
  Tensor tensor(DType::bf16, {std::ssize(values), columns});
  for (Index row = 0; row < std::ssize(values); ++row) {
    store(std::vector(columns, values[row]), tensor.view().row(row));
  }
  return tensor;
}

std::vector<float> first_column(const ConstView& rows) {
  std::vector<float> values(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) values[row] = load(rows.row(row)).at(0);
  return values;
}

}  // namespace tokenyard::test
