#include <chrono>
#include <ostream>
#include <sstream>
#include <thread>

#include "app/check.h"
#include "app/route.h"
#include "app/simulate.h"
#include "cli/commands.h"
#include "python/bridge.h"
#include "reference/routing/gate.h"

namespace tokenyard::python {
namespace {

using Words = std::vector<std::string>;

nb::dict dict_of(const Surroundings& site) {
  nb::dict all;
  all["top_k"] = site.top_k;
  all["experts"] = site.experts;
  all["rank_node"] = site.rank_node;
  all["rank_domain"] = site.rank_domain;
  all["room"] = site.room;
  all["expert_rank"] = site.expert_rank;
  return all;
}

Choose started(const Callback& start, const Surroundings& site) {
  return [run = start.with([&](nb::handle own) { return Callback(own(dict_of(site))); })](
             const Ballot& ballot) {
    Matrix<Index> ids = run.with([&](nb::handle own) {
      return ids_of(own(tensor_of(ballot.scores), ballot.step, ballot.rank,
                        std::vector(ballot.loads.begin(), ballot.loads.end())));
    });
    check_choice(ids, ballot.scores.rows, ballot.drawn.columns, ballot.scores.columns);
    return ids;
  };
}

/// From a `_code.Loader`.
Code code_of(const nb::object& loader) {
  const auto find = [own = Callback(loader)](const char* what, const std::string& name,
                                             const std::string& folder) {
    return own.with(
        [&](nb::handle self) { return Callback(self.attr(what)(text_of(name), text_of(folder))); });
  };
  const auto gate = [=](const std::string& name, const std::string& folder) -> StartGate {
    return std::bind_front(started, find("gate", name, folder));
  };
  const auto placement = [=](const std::string& name, const std::string& folder) -> PlaceExperts {
    return [place = find("placement", name, folder)](std::span<const float> loads,
                                                     const Surroundings& site) {
      return place.with([&](nb::handle own) {
        return nb::cast<std::vector<std::vector<Index>>>(
            own(std::vector(loads.begin(), loads.end()), dict_of(site)));
      });
    };
  };
  return {gate, placement, nb::cast<Words>(loader.attr("names")),
          nb::cast<bool>(loader.attr("is_allowed"))};
}

/// The lines of a dict's JSON mean nothing to its author.
void forget_lines(Node& node) {
  node.place.line = 0;
  for (Node::Entry& entry : node.entries) {
    entry.place.line = 0;
    forget_lines(entry.value);
  }
}

void make_asked(Asked* self, const std::string& text, bool is_json, const nb::object& loader) {
  Asked asked = is_json ? Asked(parse_document(text, "scenario", "")) : Asked(text);
  forget_lines(asked.node);
  asked.code = code_of(loader);
  new (self) Asked(std::move(asked));
}

/// Passes progress on to sys.stderr, and lets Ctrl-C end the work at a flush.
class Log : std::stringbuf, public std::ostream {
 public:
  Log() : std::ostream(this) { exceptions(badbit); }

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    const nb::gil_scoped_acquire gil;
    nb::module_::import_("sys").attr("stderr").attr("write")(text_of({text, text + count}));
    return count;
  }

  /// No other thread sees signals, and each look may have to wait for the GIL.
  int sync() override {
    const auto now = std::chrono::steady_clock::now();
    if (std::this_thread::get_id() != caller_ || now < next_look_) return 0;
    next_look_ = now + std::chrono::milliseconds(100);
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return 0;
  }

  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_look_;
};

nb::object form_of(const std::function<std::string()>& make) {
  if (!make) return nb::none();
  std::string text;
  {
    const nb::gil_scoped_release released;
    text = make();
  }
  return text_of(text);
}

}  // namespace

void bind_questions(nb::module_& module) {
  nb::class_<Asked>(module, "Asked").def("__init__", make_asked);
  nb::class_<Report>(module, "Report")
      .def_prop_ro("ok", [](const Report& self) { return self.failure.empty(); })
      .def("json",
           [](const Report& self) { return form_of([&] { return result_text(self.json); }); })
      .def("text", [](const Report& self) { return text_of(self.text); })
      .def("html", [](const Report& self) { return form_of(self.html); })
      .def("warnings", [](const Report& self) {
        nb::list all;
        for (const std::string& warning : self.warnings) all.append(text_of(warning));
        return all;
      });
  module.def("simulate", simulation_report, WithoutGil());
  module.def("check", check_report, WithoutGil());
  module.def(
      "plan",
      [](const Asked& asked, const Words& settings) {
        Log log;
        return plan_report(asked, settings, log, false);
      },
      WithoutGil());
  module.def(
      "route",
      [](const Asked& asked, const Words& settings, const Words& gates, const Words& placements,
         std::optional<Index> steps) {
        Log log;
        return route_report(asked, settings, {gates, placements, steps}, log);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), WithoutGil());
  module.def("run_program", [](const Words& words, const nb::object& loader) {
    const Code code = code_of(loader);
    const nb::gil_scoped_release released;
    return run_program(words, code);
  });
  Words taken;
  for (const BuiltInGate& gate : built_in_gates()) taken.emplace_back(gate.name);
  for (const auto& placement : built_in_placements) taken.emplace_back(placement.name);
  module.attr("SCHEMES") = taken;
}

}  // namespace tokenyard::python
