// How a layer's time changes with the cluster's size, from the installed library:
//   c++ -std=c++17 examples/sweep.cpp $(pkg-config --cflags --libs tokenyard) -o sweep
#include <tokenyard/tokenyard.h>

#include <iostream>
#include <nlohmann/json.hpp>

int main(int count, char** words) try {
  const std::string scenario = count > 1 ? words[1] : "deepseek-v3-decode";
  for (const int nodes : {1, 2, 4, 8}) {
    const tokenyard::Result result =
        tokenyard::simulate(scenario, {"cluster.nodes=" + std::to_string(nodes)});
    const nlohmann::json fields = nlohmann::json::parse(result.json);
    std::cout << fields["ranks"] << " ranks: " << fields["layer"]["time_us"].get<double>()
              << " us\n";
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
