#include "app/commands/processes.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "backends/launch.h"
#include "backends/modules.h"
#include "core/error.h"

namespace tokenyard::app {
std::vector<Json> on_all_processes(const std::function<Json(Index, Index)>& share) {
  std::vector<Json> all;
  const Index launched = backends::launched_ranks().value_or(1);
  if (launched == 1) {
    all.push_back(share(0, 1));
    return all;
  }
  std::atomic<backends::RankStatusTable::State> state = backends::RankStatusTable::State::idle;
  run_in_world(state, [&](backends::Group& world) {
    require_all_joined(world, launched);
    Json message;
    try {
      message["share"] = share(world.rank(), world.size());
    } catch (const InputError& error) {
      message = {{"error", error.what()}};
    }
    // CBOR keeps every bit of a number, and bytes that are not UTF-8.
    if (std::string bytes; world.rank() > 0) {
      Json::to_cbor(message, bytes);
      return send_text(world, 0, bytes);
    }
    all.push_back(std::move(message));
    for (Index rank = 1; rank < world.size(); ++rank)
      all.push_back(Json::from_cbor(receive_text(world, rank)));
  });
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].contains("error")) {
      throw InputError(all[rank]["error"].get<std::string>() +
                       (rank == 0 ? "" : fmt::format(" (on process {})", rank)));
    }
    all[rank] = Json(std::move(all[rank]["share"]));
  }
  return all;
}

}  // namespace tokenyard::app
