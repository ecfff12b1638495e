#include "app/commands/remote_executor.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "app/files/fields.h"
#include "app/formats/capture.h"
#include "core/units.h"
#include "oracle/values.h"

namespace tokenyard::app {
namespace {

/// A tensor between two runs of guard bytes. Its memory is kept for the next tensor of its name, as
/// a model's buffers are.
class Guarded {
 public:
  static constexpr Index guard = backends::guard_bytes;
  static constexpr std::byte guard_byte{0xC3};

  View load(const ConstView& tensor, backends::DeviceMemory* device) {
    device_ = device;
    size_ = std::ssize(tensor.bytes());
    if (size_ > room_ || !bytes_) {
      room_ = size_;
      bytes_ = device != nullptr ? device->allocate(room_ + 2 * guard)
                                 : backends::aligned_host_bytes(room_ + 2 * guard);
    }
    const std::vector<std::byte> fence(guard, guard_byte);
    copy(bytes_.get(), fence.data(), guard);
    copy(bytes_.get() + guard, tensor.data, size_);
    copy(bytes_.get() + guard + size_, fence.data(), guard);
    return {bytes_.get() + guard, tensor.dtype, tensor.shape};
  }

  void read(std::byte* into) const { copy(into, bytes_.get() + guard, size_); }

  bool equals(const ConstView& tensor) const {
    std::vector<std::byte> piece(std::min<Index>(size_, 1 << 22));
    for (Index first = 0; first < size_; first += std::ssize(piece)) {
      const Index count = std::min(std::ssize(piece), size_ - first);
      copy(piece.data(), bytes_.get() + guard + first, count);
      if (std::memcmp(piece.data(), tensor.data + first, count) != 0) return false;
    }
    return true;
  }

  /// "4 bytes past the end of", if a guard was written.
  std::optional<std::string> overrun() const {
    std::vector<std::byte> fence(guard);
    for (const auto& [start, where] :
         {std::pair{guard + size_, "past the end of"}, {0, "before the start of"}}) {
      copy(fence.data(), bytes_.get() + start, guard);
      const Index written = guard - std::ranges::count(fence, guard_byte);
      if (written > 0)
        return fmt::format("{}{} {}", written == guard ? "at least " : "", counted(written, "byte"),
                           where);
    }
    return std::nullopt;
  }

 private:
  void copy(void* to, const void* from, Index bytes) const {
    if (device_ != nullptr) {
      device_->copy(to, from, bytes);
    } else if (bytes > 0) {
      std::memcpy(to, from, bytes);
    }
  }

  backends::DeviceMemory* device_ = nullptr;
  std::shared_ptr<std::byte> bytes_;
  Index size_ = 0;
  Index room_ = 0;
};

/// One rank's backend. A command is a set of parameters, with the type and shape of each tensor.
class Worker {
 public:
  Worker(backends::Backend& backend, backends::Group& group,
         const backends::RankStatusTable& rank_table)
      : backend_(backend), group_(group), rank_table_(rank_table) {}

  /// Returns the cause and the explanation of any violation, with a space between.
  std::string run(const Params& command, const Named<ConstView>& inputs,
                  const Named<View>& outputs) {
    const auto operation = param<std::string>(command, "operation");
    if (operation == "give up") throw std::runtime_error(error_);
    const Params params = parse_params(param<std::string>(command, "params"));
    Named<ConstView> staged_inputs;
    Named<View> staged_outputs;
    for (const auto& [name, view] : inputs)
      staged_inputs[name] =
          buffers_[{operation, "input", name}].load(view, backend_.device_memory());
    for (const auto& [name, view] : outputs)
      staged_outputs[name] =
          buffers_[{operation, "output", name}].load(view, backend_.device_memory());
    // The time limit starts for all at once.
    if (param<bool>(command, "together")) all_gather(group_, std::as_bytes(std::span("", 1)));

    std::string violation;
    try {
      for (Index i = 0; i < param<Index>(command, "burst"); ++i) {
        rank_table_.enter(group_.rank(), operation);
        if (param<Index>(command, "burst") > 1 && group_.rank() == 0) usleep(1000);
        if (operation == "open") backend_.open(params);
        if (operation == "close" && is_open_) backend_.close();
        is_open_ = operation != "close";
        if (param<bool>(command, "is_call"))
          violation = call(param<Index>(command, "handle"), operation, params, staged_inputs,
                           staged_outputs);
      }
      collect(operation, inputs, outputs, violation);
    } catch (const Unavailable&) {
      throw;
    } catch (const std::exception& error) {
      error_ = error.what();
      if (operation == "close") throw std::runtime_error(error_);
      backends::put_text(rank_table_[group_.rank()].message, error_);
      rank_table_[group_.rank()].raised = backends::RankStatusTable::now();
      violation = fmt::format("error rank {} reported an error: {}", group_.rank(), error_);
    }
    if (operation == "close") buffers_.clear();
    rank_table_[group_.rank()].state = backends::RankStatusTable::State::idle;
    return violation;
  }

 private:
  std::string call(Index handle, const std::string& operation, const Params& params,
                   const Named<ConstView>& inputs, const Named<View>& outputs) {
    try {
      backend_.call(handle, operation, params, inputs, outputs);
      return "";
    } catch (const backends::Objection& objection) {
      std::string text = objection.what();
      return text.starts_with("declined")
                 ? text
                 : text.insert(text.find(' '), fmt::format(" rank {}", group_.rank()));
    }
  }

  void collect(const std::string& operation, const Named<ConstView>& inputs,
               const Named<View>& outputs, std::string& violation) {
    const auto inspect = [&](const Guarded& buffer, const char* side, const std::string& name) {
      if (const auto where = buffer.overrun())
        violation = fmt::format("overrun rank {} wrote {} its {} \"{}\"", group_.rank(), *where,
                                side, name);
    };
    for (const auto& [name, view] : inputs) {
      const Guarded& buffer = buffers_[{operation, "input", name}];
      if (!buffer.equals(view))
        violation =
            fmt::format("input-written rank {} changed its input \"{}\"", group_.rank(), name);
      inspect(buffer, "input", name);
    }
    for (const auto& [name, view] : outputs) {
      buffers_[{operation, "output", name}].read(view.data);
      inspect(buffers_[{operation, "output", name}], "output", name);
    }
  }

  backends::Backend& backend_;
  backends::Group& group_;
  const backends::RankStatusTable& rank_table_;
  std::map<std::array<std::string, 3>, Guarded> buffers_;
  bool is_open_ = false;
  std::string error_;
};

Params command_of(const std::string& operation, const Params& params = {}) {
  return {{"operation", operation},
          {"params", params_text(params)},
          {"together", true},
          {"burst", 1},
          {"is_call", false}};
}

std::vector<Index> type_and_shape(const ConstView& view) {
  std::vector<Index> words = view.shape;
  words.push_back(static_cast<Index>(view.dtype));
  return words;
}

class RemoteExecutor final : public oracle::Executor {
 public:
  RemoteExecutor(backends::Backend& backend, backends::Group& group,
                 const backends::RankStatusTable& rank_table)
      : backend_(backend),
        group_(group),
        own_(backend, group, rank_table),
        description_(backend.describe()),
        stated_params_(at_place({description_.name},
                                [&] { return parse_params(description_.stated_params); })) {}

  ~RemoteExecutor() override {
    for (Index rank = 1; rank < group_.size() && std::uncaught_exceptions() == 0; ++rank)
      send_text(group_, rank, "");
  }

  bool serves(std::string_view operation) const override {
    return std::ranges::count(description_.operations, operation) > 0;
  }
  bool omits(std::string_view output) const override {
    return std::ranges::count(description_.omitted_outputs, output) > 0;
  }
  Params stated_params() const override { return stated_params_; }
  std::optional<std::string> refuse(const Params& params) const override {
    return backend_.refuse(params);
  }

  std::optional<oracle::Failure> open(const Params& params) override {
    return on_all(command_of("open", params));
  }
  void close() override { on_all(command_of("close")); }

  std::optional<oracle::Failure> call(Index handle, Index burst, Capture& capture) override {
    Params command = command_of(capture.operation, capture.params);
    command["together"] = std::ssize(capture.ranks) == group_.size();
    command["handle"] = handle;
    command["burst"] = burst;
    command["is_call"] = true;
    return run(command, capture);
  }

 private:
  std::optional<oracle::Failure> on_all(const Params& command) {
    Capture nothing{"", {}, std::vector<RankCall>(group_.size())};
    return run(command, nothing);
  }

  static Named<ConstView> inputs_of(const Capture& capture, Index rank) {
    Named<ConstView> views;
    for (const RankCall* side : {&capture.common, &capture.ranks[rank]}) {
      for (const auto& [name, tensor] : side->inputs) views[name] = tensor.view();
    }
    return views;
  }

  /// If only some ranks left a call by an error, their messages no longer pair up. The first of
  /// them then ends the run.
  void require_same_state(const std::vector<std::string>& violations) {
    const auto is_error = [](const std::string& own) { return own.starts_with("error"); };
    const Index rank = std::ranges::find_if(violations, is_error) - violations.begin();
    if (rank == std::ssize(violations) || std::ranges::all_of(violations, is_error)) return;
    if (rank == 0) own_.run(command_of("give up"), {}, {});
    send_text(group_, rank, params_text(command_of("give up")));
    receive_text(group_, rank);
  }

  std::optional<oracle::Failure> run(const Params& command, Capture& capture) {
    const Index ranks = std::ssize(capture.ranks);
    for (Index rank = 1; rank < ranks; ++rank) {
      Params own = command;
      const Named<ConstView> inputs = inputs_of(capture, rank);
      for (const auto& [name, view] : inputs) own["<" + name] = type_and_shape(view);
      for (const auto& [name, tensor] : capture.ranks[rank].outputs)
        own[">" + name] = type_and_shape(tensor.view());
      send_text(group_, rank, params_text(own));
      for (const auto& [name, view] : inputs) group_.send(rank, view.bytes());
    }
    Named<View> outputs;
    for (auto& [name, tensor] : capture.ranks[0].outputs) outputs[name] = tensor.view();
    std::vector<std::string> violations = {own_.run(command, inputs_of(capture, 0), outputs)};
    for (Index rank = 1; rank < ranks; ++rank) {
      violations.push_back(receive_text(group_, rank));
      for (auto& [name, tensor] : capture.ranks[rank].outputs)
        group_.receive(rank, tensor.view().bytes());
    }
    require_same_state(violations);
    const auto first =
        std::ranges::find_if(violations, [](const std::string& own) { return !own.empty(); });
    if (first == violations.end()) return std::nullopt;
    const std::string& violation = *first;
    return oracle::Failure{"", violation.substr(0, violation.find(' ')),
                           violation.substr(violation.find(' ') + 1)};
  }

  backends::Backend& backend_;
  backends::Group& group_;
  Worker own_;
  backends::Backend::Description description_;
  Params stated_params_;
};

}  // namespace

std::unique_ptr<oracle::Executor> make_executor(backends::Backend& backend, backends::Group& group,
                                                const backends::RankStatusTable& rank_table) {
  return std::make_unique<RemoteExecutor>(backend, group, rank_table);
}

void serve(backends::Backend& backend, backends::Group& group,
           const backends::RankStatusTable& rank_table) {
  Worker worker(backend, group, rank_table);
  for (std::string text = receive_text(group, 0); !text.empty(); text = receive_text(group, 0)) {
    const Params command = parse_params(text);
    Named<Tensor> tensors;
    Named<ConstView> inputs;
    Named<View> outputs;
    for (const auto& [key, value] : command) {
      const auto* words = std::get_if<std::vector<Index>>(&value);
      if (words == nullptr) continue;
      const View view = (tensors[key] = Tensor(static_cast<DType>(words->back()),
                                               {words->begin(), words->end() - 1}))
                            .view();
      if (key[0] == '<') {
        group.receive(0, view.bytes());
        inputs[key.substr(1)] = view;
      } else {
        std::ranges::fill(view.bytes(), reference::poison);
        outputs[key.substr(1)] = view;
      }
    }
    send_text(group, 0, worker.run(command, inputs, outputs));
    for (const auto& [name, view] : outputs) group.send(0, view.bytes());
  }
}

}  // namespace tokenyard::app
