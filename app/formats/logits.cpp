#include "app/formats/logits.h"

#include <re2/re2.h>

#include <algorithm>

#include "app/files/fields.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/require.h"
#include "reference/exchange/plan.h"
#include "reference/routing/capacity.h"
#include "reference/routing/gate.h"
#include "sim/config/limits.h"

namespace tokenyard::app {
namespace {

constexpr std::string_view logits_format = "tokenyard-logits/1";

reference::Gate::Score score_in(const Named<std::string>& metadata) {
  // PyTorch's own writer says "pt" here.
  const std::string format = metadata.contains("format") ? metadata.at("format") : "";
  require(!format.starts_with("tokenyard") || format == logits_format,
          "its format is {}, and a router's logits have \"{}\"", quote(format), logits_format);
  const std::vector<Choice<reference::Gate::Score>> scores = {
      {"softmax", reference::Gate::Score::softmax}, {"sigmoid", reference::Gate::Score::sigmoid}};
  return find_named(scores, metadata.contains("score") ? metadata.at("score") : "softmax", "score")
      .value;
}

reference::Matrix<float> scores_in(const ConstView& logits, reference::Gate::Score score) {
  require(logits.shape.size() == 2 && is_floating(logits.dtype) && logits.size() > 0 &&
              logits.shape[1] <= sim::max_experts,
          "{} is not a matrix of floats by token and expert, with 1 to {} experts",
          describe(logits.dtype, logits.shape), sim::max_experts);
  const reference::Matrix<float> values = reference::load_matrix<float>(logits);
  check_logits(score, values);
  return scores_for(score, values);
}

reference::RecordedLayer layer_of(Index id, reference::Matrix<float> scores, const Tensor* given,
                                  Index top_k) {
  reference::Matrix<Index> ids;
  if (given != nullptr) {
    const ConstView view = given->view();
    require(view.shape.size() == 2 && !is_floating(view.dtype) && view.rows() == scores.rows &&
                view.shape[1] >= 1 && view.shape[1] <= sim::max_top_k,
            "its ids of {} are not integers, with a row of 1 to {} for each of its {} tokens",
            describe(view.dtype, view.shape), sim::max_top_k, scores.rows);
    ids = {view.rows(), view.shape[1], load_integers(view)};
    check_choice(ids, scores.rows, ids.columns, scores.columns);
    require(std::ranges::count(ids.values, -1) == 0,
            "its ids have a -1, and a trace has no empty slots");
  } else {
    const Index count = std::min(top_k, scores.columns);
    ids = {scores.rows, count, top_columns(scores, count)};
  }
  const std::vector<Index> counts = reference::histogram(ids.values, scores.columns);
  return {id,
          {counts.begin(), counts.end()},
          std::move(ids.values),
          ids.columns,
          std::move(scores.values)};
}

LoadsFile read(const std::string& path, Index top_k) {
  const SafetensorsHeader header = read_safetensors_header(path);
  const reference::Gate::Score score = score_in(header.metadata);
  static const RE2 known(R"((?:logits|ids)(\.(?:0|[1-9]\d{0,3}))?)");
  std::map<Index, std::string> suffixes;
  double bytes = 0;
  for (const auto& [name, stored] : header.tensors) {
    std::string suffix;
    require(RE2::FullMatch(name, known, &suffix),
            "the tensor {} is neither logits.N nor ids.N, for a layer N", quote(name));
    const Index id = suffix.empty() ? 0 : std::stoi(suffix.substr(1));
    require(id < sim::max_layers, "the layer of {} is past the limit of {}", name,
            sim::max_layers - 1);
    require(header.tensors.contains("logits" + suffix), "{} has no logits{}", name, suffix);
    require(suffixes.try_emplace(id, suffix).first->second == suffix, "layer 0 is given twice");
    bytes += 5 * real(byte_size(stored.dtype, stored.shape));
  }
  require(!suffixes.empty(), "it has no tensor such as logits.0");
  require_memory(bytes, "these logits");
  const Named<Tensor> tensors = read_safetensors(path, header);
  LoadsFile file;
  for (const auto& entry : suffixes) {
    const std::string name = "logits" + entry.second;
    const auto ids = tensors.find("ids" + entry.second);
    file.layers.push_back(at_place({name}, [&] {
      return layer_of(entry.first, scores_in(tensors.at(name).view(), score),
                      ids == tensors.end() ? nullptr : &ids->second, top_k);
    }));
    require(file.layers.back().counts.size() == file.layers[0].counts.size(),
            "{} has {} experts, and the first layer {}", name, file.layers.back().counts.size(),
            file.layers[0].counts.size());
  }
  return file;
}

}  // namespace

bool holds_logits(const std::string& path) {
  const SafetensorsHeader header = at_place({path}, [&] { return read_safetensors_header(path); });
  return std::ranges::any_of(header.tensors,
                             [](const auto& entry) { return entry.first.starts_with("logits"); });
}

LoadsFile read_logits(const std::string& path, Index top_k) {
  return at_place({path}, [&] { return read(path, top_k); });
}

void write_logits(const std::string& path, const std::string& score,
                  const Named<ConstView>& tensors) {
  write_safetensors(path, {{"format", std::string(logits_format)}, {"score", score}}, tensors);
}

}  // namespace tokenyard::app
