// SimGrid as a pure max-min solver. Reads a file with a line of link capacities and then a line
// "bytes link link ..." for each flow, and prints when each flow ends. The seconds that the
// simulation took go to standard error.
#include <chrono>
#include <cmath>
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

  std::vector<std::string> flows;
  while (std::getline(file, line)) flows.push_back(line);
  // Each flow has a pair of hosts of its own, which gives it a route of its own.
  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(flows.size())));
  std::vector<s4u::Host*> hosts(2 * side);
  for (std::size_t i = 0; i < hosts.size(); ++i)
    hosts[i] = zone->create_host(std::to_string(i), 1)->seal();
  const auto source = [&](std::size_t flow) { return hosts[flow / side]; };
  const auto target = [&](std::size_t flow) { return hosts[side + flow % side]; };
  std::vector<std::uint64_t> sizes(flows.size());
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    std::istringstream numbers(flows[flow]);
    numbers >> sizes[flow];
    std::vector<s4u::LinkInRoute> route;
    for (std::size_t link = 0; numbers >> link;) route.emplace_back(links.at(link));
    zone->add_route(source(flow)->get_netpoint(), target(flow)->get_netpoint(), nullptr, nullptr,
                    route, false);
  }
  zone->seal();

  std::vector<s4u::CommPtr> transfers(flows.size());
  s4u::Actor::create("all", hosts.at(0), [&] {
    for (std::size_t flow = 0; flow < flows.size(); ++flow)
      transfers[flow] = s4u::Comm::sendto_async(source(flow), target(flow), sizes[flow]);
    for (const s4u::CommPtr& transfer : transfers) {
      transfer->wait();
      std::cout << std::setprecision(17) << transfer->get_finish_time() << '\n';
    }
  });
  const auto start = std::chrono::steady_clock::now();
  engine.run();
  std::cerr << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
