#include "app/processes.h"

#include <fmt/format.h>

#include "backends/mpi/launch.h"
#include "backends/mpi/world.h"
#include "core/error.h"

namespace tokenyard {
namespace {

// CBOR keeps every bit of a number, and bytes that are not UTF-8.
void send_to_first(Group& world, const Json& message) {
  const std::vector<std::uint8_t> bytes = Json::to_cbor(message);
  const std::size_t size = bytes.size();
  world.send(0, std::as_bytes(std::span(&size, 1)));
  world.send(0, std::as_bytes(std::span(bytes)));
}

Json receive_from(Group& world, Index rank) {
  std::size_t size = 0;
  world.receive(rank, std::as_writable_bytes(std::span(&size, 1)));
  std::vector<std::uint8_t> bytes(size);
  world.receive(rank, std::as_writable_bytes(std::span(bytes)));
  return Json::from_cbor(bytes);
}

}  // namespace

std::vector<Json> on_all_processes(const std::function<Json(Index, Index)>& share) {
  std::vector<Json> all;
  const Index launched = launched_ranks().value_or(1);
  if (launched == 1) {
    all.push_back(share(0, 1));
    return all;
  }
  std::atomic<Board::State> state = Board::State::idle;
  run_in_world(state, [&](Group& world) {
    require_all_joined(world, launched);
    Json message;
    try {
      message["share"] = share(world.rank(), world.size());
    } catch (const InputError& error) {
      message = {{"error", error.what()}};
    }
    if (world.rank() > 0) return send_to_first(world, message);
    all.push_back(std::move(message));
    for (Index rank = 1; rank < world.size(); ++rank) all.push_back(receive_from(world, rank));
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

}  // namespace tokenyard
