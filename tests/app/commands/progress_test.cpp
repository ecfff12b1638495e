#include "app/commands/progress.h"

#include <ostream>
#include <sstream>

#include "tests/support/support.h"

namespace tokenyard::test::progress_test {
namespace {

class Interrupting : public std::stringbuf {
  int sync() override { throw std::runtime_error("Ctrl-C"); }
};

TEST_CASE("a log can end the work before any progress is shown, with one cause for all threads") {
  Interrupting buffer;
  std::ostream log(&buffer);
  log.exceptions(std::ios::badbit);
  Progress progress(log, 100);
  CHECK_THROWS_WITH(progress.add(1), "Ctrl-C");
  CHECK_THROWS_WITH(progress.add(1), "Ctrl-C");
}

}  // namespace
}  // namespace tokenyard::test::progress_test
