#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int count, char** words) {
  // Properties get the same inputs in every run, unless the caller picks a seed.
  setenv("RC_PARAMS", "seed=1", 0);
  return doctest::Context(count, words).run();
}
