// `verify` on a Python object, whose ranks torchrun starts. `_ranks.py` has the other half.
#include <nanobind/ndarray.h>

#include "app/commands/command.h"
#include "app/commands/verify.h"
#include "app/formats/capture.h"
#include "python/bridge.h"

namespace tokenyard::python {
namespace {

using Words = std::vector<std::string>;

/// Valid during one call into Python, which does not write what is constant here.
nb::object array_of(std::span<const std::byte> bytes) {
  const nb::ndarray<nb::numpy, std::uint8_t> array(const_cast<std::byte*>(bytes.data()),
                                                   {bytes.size()});
  return nb::cast(array, nb::rv_policy::reference);
}

class TorchGroup final : public backends::Group {
 public:
  TorchGroup(Callback ranks, Index rank, Index size)
      : ranks_(std::move(ranks)), rank_(rank), size_(size) {}

  Index rank() const override { return rank_; }
  Index size() const override { return size_; }
  std::string transport() const override { return "gloo"; }

  void exchange(backends::MessageTag /*tag*/, std::span<const std::span<const std::byte>> sends,
                std::span<const std::span<std::byte>> receives) override {
    Parts out;
    Parts in;
    for (Index peer = 0; peer < size_; ++peer) {
      if (peer == rank_) continue;
      out[peer] = sends[peer];
      in[peer] = receives[peer];
    }
    std::ranges::copy(sends[rank_], receives[rank_].begin());
    transfer(out, in);
  }
  void send(Index rank, std::span<const std::byte> bytes) override {
    transfer({{rank, bytes}}, {});
  }
  void receive(Index rank, std::span<std::byte> bytes) override { transfer({}, {{rank, bytes}}); }

 private:
  using Parts = std::map<Index, std::span<const std::byte>>;

  void transfer(const Parts& out, const Parts& in) const {
    const auto arrays = [](const Parts& parts) {
      nb::dict all;
      for (const auto& [peer, bytes] : parts) {
        if (!bytes.empty()) all[nb::int_(peer)] = array_of(bytes);
      }
      return all;
    };
    ranks_.with([&](nb::handle self) { self.attr("transfer")(arrays(out), arrays(in)); });
  }

  Callback ranks_;
  Index rank_;
  Index size_;
};

/// Each with its guards, its type and its shape.
template <class Byte>
nb::dict guarded(const Named<BasicView<Byte>>& views) {
  nb::dict all;
  for (const auto& [name, view] : views) {
    all[name.c_str()] = nb::make_tuple(array_of({view.data - backends::guard_bytes,
                                                 view.bytes().size() + 2 * backends::guard_bytes}),
                                       std::string(name_of(view.dtype)), view.shape);
  }
  return all;
}

class PythonBackend final : public backends::Backend {
 public:
  explicit PythonBackend(const Callback& ranks)
      : host_(ranks.with([](nb::handle self) { return Callback(self.attr("load")()); })) {}

  Description describe() const override {
    return host_.with([](nb::handle self) {
      return Description{
          nb::cast<std::string>(self.attr("name")), nb::cast<std::string>(self.attr("runs_on")),
          nb::cast<Words>(self.attr("operations")), nb::cast<Words>(self.attr("omitted_outputs")),
          nb::cast<std::string>(self.attr("stated_params"))};
    });
  }

  std::optional<std::string> refuse(const Params& params) const override {
    return ask("refuse", app::params_text(params));
  }
  void open(const Params& params) override { ask("open", app::params_text(params)); }
  void close() override { ask("close"); }

  void call(Index handle, std::string_view operation, const Params& params,
            const Named<ConstView>& inputs, const Named<View>& outputs) override {
    const nb::gil_scoped_acquire gil;
    const auto misfit = ask("call", handle, std::string(operation), app::params_text(params),
                            guarded(inputs), guarded(outputs));
    if (misfit) throw backends::Objection(*misfit);
  }

 private:
  template <class... Arguments>
  std::optional<std::string> ask(const char* method, const Arguments&... arguments) const {
    return host_.with([&](nb::handle self) {
      return nb::cast<std::optional<std::string>>(self.attr(method)(arguments...));
    });
  }

  Callback host_;
};

/// From a `_ranks.Ranks`.
app::BackendUnderTest backend_under_test(const nb::object& given) {
  const Callback ranks(given);
  const auto launched = nb::cast<std::optional<Index>>(given.attr("launched"));
  const auto rank = nb::cast<Index>(given.attr("rank"));
  const auto command = [=](Index count) {
    return ranks.with(
        [&](nb::handle self) { return nb::cast<Words>(self.attr("command")(count)); });
  };
  const auto join = [=](std::atomic<backends::RankStatusTable::State>& /*state*/,
                        const std::function<void(backends::Group&)>& work) {
    ranks.with([](nb::handle self) { self.attr("join")(); });
    TorchGroup group(ranks, rank, launched.value_or(1));
    work(group);
    ranks.with([](nb::handle self) { self.attr("leave")(); });
  };
  return {[=](backends::Group& /*group*/) { return std::make_unique<PythonBackend>(ranks); },
          {.program = nb::cast<Words>(given.attr("program")),
           .command = command,
           .environment = {{"GLOO_SOCKET_IFNAME", "lo"}, {"OMP_NUM_THREADS", "1"}},
           .if_none_starts = "torchrun did not start the ranks; its message is above",
           .launched = launched,
           .rank = rank,
           .join = join}};
}

/// Each one's name, and the size of its nodes.
std::vector<std::pair<std::string, Index>> cases(const Words& operations, Index ranks,
                                                 std::optional<Index> ranks_per_node,
                                                 const std::string& contract, const Words& only,
                                                 const Words& skip, const Words& shapes,
                                                 bool is_long) {
  const app::VerifyRequest request{.backend = "",
                                   .contract = contract,
                                   .only = only,
                                   .skip = skip,
                                   .shapes = shapes,
                                   .ranks_per_node = ranks_per_node,
                                   .is_long = is_long};
  std::vector<std::pair<std::string, Index>> names;
  for (const oracle::TestCase& test_case : planned_cases(request, ranks, operations))
    names.emplace_back(test_case.variant + "/" + test_case.name, test_case.ranks_per_node);
  return names;
}

/// One rank's file of a capture. If the tensors belong to no rank, that is 0 of 1.
void write_part(const std::string& path, const std::string& operation, const std::string& params,
                const std::string& source, Index rank, Index ranks, const Named<ConstView>& inputs,
                const Named<ConstView>& outputs) {
  Capture capture{.operation = operation,
                  .params = app::parse_params(params),
                  .ranks = std::vector<RankCall>(ranks),
                  .source = source};
  RankCall& own = capture.ranks.at(rank);
  for (const auto& [name, view] : inputs) own.inputs[name] = Tensor::borrowing(view);
  for (const auto& [name, view] : outputs) own.outputs[name] = Tensor::borrowing(view);
  app::write_capture(path, capture);
}

}  // namespace

void bind_backend(nb::module_& module) {
  module.attr("GUARD_BYTES") = backends::guard_bytes;
  module.attr("TIME_LIMIT") = app::VerifyRequest().time_limit;
  module.def("run_verify", [](const Words& words, const nb::object& ranks) {
    const app::BackendUnderTest under_test = backend_under_test(ranks);
    const nb::gil_scoped_release released;
    return app::run_program({words, {}, &under_test});
  });
  module.def("cases", cases, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg());
  module.def("write_part", write_part, WithoutGil());
}

}  // namespace tokenyard::python
