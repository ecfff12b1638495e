#include "backends/rank_status.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iterator>
#include <system_error>
#include <vector>

#include "core/error.h"

namespace tokenyard::backends {

RankStatusTable::RankStatusTable(Index ranks, const char* path)
    : count_(ranks),
      file_(path != nullptr ? open(path, O_RDWR | O_CLOEXEC)
                            : memfd_create("tokenyard", MFD_CLOEXEC)) {
  void* start = MAP_FAILED;
  if (file_ >= 0 && (path != nullptr || ftruncate(file_, static_cast<off_t>(bytes())) == 0)) {
    start = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  }
  if (start == MAP_FAILED)
    throw Unavailable("cannot share memory between the ranks: " +
                      std::generic_category().message(errno));
  ranks_ = static_cast<Rank*>(start);
}

RankStatusTable::~RankStatusTable() {
  munmap(ranks_, bytes());
  close(file_);
}

std::string RankStatusTable::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_); }

double RankStatusTable::now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void RankStatusTable::enter(Index rank, const std::string& activity) const {
  put_text(ranks_[rank].activity, activity);
  ranks_[rank].since = now();
  ranks_[rank].raised = 0;
  ranks_[rank].state = State::in_backend;
}

void RankStatusTable::end(Index rank, End how, int code, const std::string& message) const {
  if (ranks_[rank].end != End::none) return;
  ranks_[rank].code = code;
  ranks_[rank].ended = now();
  put_text(ranks_[rank].message, message);
  ranks_[rank].end = how;
}

void RankStatusTable::append(const std::string& text) const {
  std::ofstream(path(), std::ios::app) << text;
}

std::string RankStatusTable::journal() const {
  std::ifstream file(path());
  file.seekg(static_cast<std::streamoff>(bytes()));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::optional<Stop> RankStatusTable::stop(double time_limit) const {
  // The others may fail for want of the first. Its death is noticed late, so that counts as first.
  const Rank& one = *std::ranges::min_element(ranks_, ranks_ + count_, {}, [](const Rank& own) {
    const End end = own.end;
    return std::tuple(end == End::none, end != End::crashed && end != End::exited, own.ended);
  });
  const Index first = &one - ranks_;
  const std::string activity = one.activity.data();
  switch (one.end.load()) {
    case End::crashed:
      return Stop{
          "crash",
          fmt::format("rank {} was ended by signal {} ({})", first, one.code, strsignal(one.code)),
          activity};
    case End::exited:
      return Stop{"crash", fmt::format("rank {} exited, with status {}", first, one.code),
                  activity};
    case End::threw:
      return Stop{"error", fmt::format("rank {} reported an error: {}", first, one.message.data()),
                  activity};
    case End::bad_input:
      return Stop{"bad-input", one.message.data(), activity};
    case End::unavailable:
      return Stop{"unavailable", one.message.data(), activity};
    case End::none:
      return std::nullopt;
    case End::hung:
      break;
  }
  Stop hang{"hang", fmt::format("no end after {} s", time_limit), activity};
  for (const auto& [state, words] :
       {std::pair{State::in_backend, "stuck in the backend's own code"},
        {State::waiting, "waiting for other ranks"},
        {State::idle, "returned"}}) {
    std::vector<Index> ranks;
    for (Index rank = 0; rank < count_; ++rank) {
      if (ranks_[rank].state == state) ranks.push_back(rank);
    }
    if (!ranks.empty())
      hang.explanation += fmt::format("; {}: rank{} {}", words, ranks.size() > 1 ? "s" : "",
                                      fmt::join(ranks, ", "));
  }
  return hang;
}

}  // namespace tokenyard::backends
