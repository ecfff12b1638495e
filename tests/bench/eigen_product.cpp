// The best time of Eigen's FP32 product of the given sizes. A program of its own, as it is compiled
// for this very CPU, with FMA.
#ifndef __clang__
// GCC 12 warns of its own AVX-512 headers.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <Eigen/Core>
#include <chrono>
#include <iostream>

int main(int count, char** words) try {
  if (count != 4) return 2;
  const Eigen::MatrixXf a = Eigen::MatrixXf::Random(std::stol(words[1]), std::stol(words[2]));
  const Eigen::MatrixXf b = Eigen::MatrixXf::Random(a.cols(), std::stol(words[3]));
  Eigen::MatrixXf product(a.rows(), b.cols());
  double best = INFINITY;
  for (int i = 0; i < 7; ++i) {
    const auto start = std::chrono::steady_clock::now();
    product.noalias() = a * b;
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::cout << best << '\n';
  return product.allFinite() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
