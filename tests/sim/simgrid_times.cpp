// SimGrid as a pure max-min solver. Reads a file with a line of link capacities and then a line
// "bytes link link ..." for each flow, and prints when each flow ends.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <simgrid/s4u.hpp>
#include <sstream>

namespace s4u = simgrid::s4u;

int main(int count, char** words) try {
  std::ifstream file(count == 2 ? words[1] : "");
  s4u::Engine engine("simgrid-times");
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "network/weight-S:0",
        "surf/precision:1e-15", "maxmin/precision:1e-12", "network/optim:Full"}) {
    s4u::Engine::set_config(setting);
  }

  s4u::NetZone* zone = s4u::create_full_zone("zone");
  std::string line;
  std::getline(file, line);
  std::istringstream capacities(line);
  std::vector<const s4u::Link*> links;
  for (double capacity = 0; capacities >> capacity;) {
    links.push_back(
        zone->create_link(std::to_string(links.size()), capacity)->set_latency(0)->seal());
  }

  // Each flow starts at a host of its own, which gives it a route of its own.
  s4u::Host* sink = zone->create_host("sink", 1)->seal();
  std::vector<std::pair<s4u::Host*, std::uint64_t>> flows;
  while (std::getline(file, line)) {
    std::istringstream numbers(line);
    auto& [source, bytes] =
        flows.emplace_back(zone->create_host(std::to_string(flows.size()), 1)->seal(), 0);
    numbers >> bytes;
    std::vector<s4u::LinkInRoute> route;
    for (std::size_t link = 0; numbers >> link;) route.emplace_back(links.at(link));
    zone->add_route(source->get_netpoint(), sink->get_netpoint(), nullptr, nullptr, route, false);
  }
  zone->seal();

  std::vector<double> ends(flows.size());
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    s4u::Actor::create("flow", flows[flow].first, [&, flow] {
      s4u::Comm::sendto(flows[flow].first, sink, flows[flow].second);
      ends[flow] = s4u::Engine::get_clock();
    });
  }
  engine.run();
  for (const double end : ends) std::cout << std::setprecision(17) << end << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
