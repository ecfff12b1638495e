// Tests name what they test without its part.
#pragma once

namespace tokenyard {
namespace app {}
namespace backends {}
namespace oracle {}
namespace reference {}
namespace sim {}

namespace test {
using namespace app;
using namespace backends;
using namespace oracle;
using namespace reference;
using namespace sim;
}  // namespace test
}  // namespace tokenyard
