#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/tensor.h"
#include "tests/support/namespaces.h"

namespace tokenyard::test {

using Words = std::vector<std::string>;

/// A file of the folder `shared` beside the checkout, which holds other people's data.
std::string shared(const std::string& path);
doctest::skip needs_shared();

std::string read_file(const std::string& path);
/// For tables without quoted cells.
std::vector<std::map<std::string, std::string>> read_csv(const std::string& path);

class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::string path_;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Gives up after five minutes.
Outcome run_command(const Words& words);
/// With tokenyard as the first word.
Outcome run_program(Words arguments);
/// The same from a folder, after a line for the shell, such as a limit.
Outcome run_in(const std::string& folder, Words arguments, const std::string& before = "");

/// A sanitizer cannot run under a limit on memory.
constexpr bool is_sanitized = IS_SANITIZED;

constexpr bool has_mpi = sizeof MPI_PROBE > 1;
/// The words that start so many ranks on this machine.
Words mpirun(const std::string& ranks);

/// What the InputError says, or "no error".
template <class Run>
std::string error_of(const Run& run) {
  try {
    run();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline doctest::Contains has(const std::string& part) { return doctest::Contains(part.c_str()); }
inline doctest::String text(const std::string& whole) { return whole.c_str(); }

/// Relative: doctest's own adds 1 to the scale, which hides any error in microseconds.
inline doctest::Approx near(double value, double tolerance = 1e-9) {
  return doctest::Approx(value).epsilon(tolerance).scale(1e-300);
}

/// Each row is filled with one of `values`.
Tensor bf16_rows(const std::vector<float>& values, Index columns = 8);
std::vector<float> first_column(const ConstView& rows);

}  // namespace tokenyard::test
