#include "reference/contracts/call.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/memory.h"
#include "core/number.h"
#include "core/random.h"
#include "core/require.h"

namespace tokenyard::reference {
namespace {

bool is_width(std::string_view symbol) { return symbol[0] < 'a'; }

std::pair<std::string, Index> key_of(std::string_view symbol, Index rank) {
  return {std::string(symbol), is_width(symbol) ? 0 : rank};
}

}  // namespace

Call::Call(const Capture& capture, Index ranks, EvalOptions eval_options)
    : capture_(capture), eval_options_(eval_options), outputs_(ranks) {}

template <class T>
T Call::read(std::string_view name, std::string_view kind, std::optional<T> fallback) {
  params_read_.emplace(name);
  const auto found = capture_.params.find(name);
  if (found == capture_.params.end()) {
    if (!fallback) throw InputError(fmt::format("the parameter \"{}\" is missing", name));
    return *std::move(fallback);
  }
  const T* value = std::get_if<T>(&found->second);
  if (value == nullptr)
    throw InputError(fmt::format("the parameter \"{}\" must be {}", name, kind));
  return *value;
}

Index Call::integer(std::string_view name, Index least, Index most, std::optional<Index> fallback) {
  const auto value = read(name, "a whole number", fallback);
  require(value >= least && value <= most, "the parameter \"{}\" must be from {} to {}, not {}",
          name, least, most, value);
  return value;
}

double Call::number(std::string_view name, std::optional<double> fallback) {
  if (has_param(name) && std::holds_alternative<Index>(required(capture_.params, name))) {
    return static_cast<double>(read<Index>(name, "a number", {}));
  }
  const double value = read(name, "a number", fallback);
  require(!std::isnan(value), "the parameter \"{}\" is not a number", name);
  return value;
}

bool Call::flag(std::string_view name, std::optional<bool> fallback) {
  return read(name, "true or false", fallback);
}

std::string Call::text(std::string_view name, std::optional<std::string> fallback) {
  return read(name, "a string", std::move(fallback));
}

std::string Call::choice(std::string_view name, const std::vector<std::string_view>& valid,
                         std::optional<std::string> fallback) {
  std::string value = text(name, std::move(fallback));
  require(std::ranges::count(valid, value) > 0, "the parameter \"{}\" must be {}{}, not {}", name,
          valid.size() > 1 ? "one of " : "", fmt::join(valid, ", "), quote(value));
  return value;
}

std::vector<Index> Call::integers(std::string_view name,
                                  std::optional<std::vector<Index>> fallback) {
  return read(name, "a list of whole numbers", std::move(fallback));
}

bool Call::has(std::string_view name) const {
  const auto is_on = [&](Index rank) {
    return capture_.find(&RankCall::inputs, rank, name) != nullptr;
  };
  for (Index rank = 1; rank < ranks(); ++rank) {
    require(is_on(rank) == is_on(0), "the input \"{}\" is on rank {} but not on rank {}", name,
            is_on(0) ? 0 : rank, is_on(0) ? rank : 0);
  }
  return is_on(0);
}

std::string Call::place(Index rank) const {
  return ranks() > 1 ? fmt::format("rank {}: ", rank) : "";
}

void Call::match(const Extents& extents, const ConstView& view, Index rank,
                 const std::string& what) {
  bool fits = view.shape.size() == extents.size();
  std::vector<std::string> axes;
  for (const Extent& extent : extents) {
    const Index given = fits ? view.shape[axes.size()] : -1;
    if (extent.symbol.empty()) {
      axes.push_back(fmt::to_string(extent.size));
      fits = given == extent.size;
    } else if (const auto known = sizes_.find(key_of(extent.symbol, rank)); known != sizes_.end()) {
      axes.push_back(fmt::format("{} = {}", extent.symbol, known->second));
      fits = given == known->second;
    } else {
      axes.emplace_back(extent.symbol);
      if (!fits || extent.symbol == "any") continue;
      require(!is_width(extent.symbol) || (given > 0 && given <= max_width),
              "{}, but {} must be from 1 to {}", what, extent.symbol, max_width);
      sizes_[key_of(extent.symbol, rank)] = given;
    }
  }
  require(fits, "{}, but its shape must be [{}]", what, fmt::join(axes, ", "));
}

Views Call::inputs(std::string_view name, const DTypes& dtypes, const Extents& extents) {
  inputs_read_.emplace(name);
  std::vector<std::string_view> names(dtypes.size());
  std::ranges::transform(dtypes, names.begin(), name_of);
  Views views;
  for (Index rank = 0; rank < ranks(); ++rank) {
    const Tensor* tensor = capture_.find(&RankCall::inputs, rank, name);
    if (tensor == nullptr) {
      throw InputError(fmt::format("{}the input \"{}\" is missing", place(rank), name));
    }
    const ConstView& view = views.emplace_back(tensor->view());
    const std::string what = fmt::format(
        "{}the input \"{}\" is {}", capture_.ranks[rank].inputs.contains(name) ? place(rank) : "",
        name, describe(view.dtype, view.shape));
    require(dtypes.empty() || std::ranges::count(dtypes, view.dtype) > 0,
            "{}, but its type must be {}", what, fmt::join(names, " or "));
    require(view.dtype == views[0].dtype, "{}, but rank 0's is {}", what, name_of(views[0].dtype));
    match(extents, view, rank, what);
  }
  return views;
}

ConstView Call::input(std::string_view name, const DTypes& dtypes, const Extents& extents) {
  const Views views = inputs(name, dtypes, extents);
  for (Index rank = 1; rank < ranks(); ++rank) {
    require(views[rank].data == views[0].data ||
                std::ranges::equal(views[rank].bytes(), views[0].bytes()),
            "rank {}: the input \"{}\" must be the same as on rank 0", rank, name);
  }
  return views[0];
}

Index Call::size(std::string_view symbol, Index rank) const {
  return sizes_.at(key_of(symbol, rank));
}

void Call::bind(const std::string& symbol, const std::function<Index(Index)>& size_on) {
  for (Index rank = 0; rank < ranks(); ++rank) sizes_[key_of(symbol, rank)] = size_on(rank);
}

std::optional<ConstView> Call::seen(Index rank, std::string_view name, DType dtype) const {
  const Tensor* tensor = capture_.find(&RankCall::outputs, rank, name);
  if (tensor == nullptr || tensor->dtype() != dtype) return std::nullopt;
  return tensor->view();
}

std::optional<ConstView> Call::seen(Index rank, std::string_view name, DType dtype,
                                    const Shape& shape) const {
  std::optional<ConstView> view = seen(rank, name, dtype);
  return view && view->shape == shape ? view : std::nullopt;
}

Index Call::arbitrary_choice(Index bound, Index major, Index minor) const {
  const auto seed = eval_options_.adversary;
  return seed ? Random(*seed, Purpose::whims, major, minor).below(bound) : 0;
}

std::vector<Index> Call::any_order(Index size, Index major, Index minor) const {
  if (const auto seed = eval_options_.adversary)
    return Random(*seed, Purpose::whims, major, minor).permutation(size);
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Expected& Call::output(Index rank, const std::string& name, Expected expected) {
  output_bytes_ += static_cast<double>(expected.tensor.view().bytes().size());
  require_memory(output_bytes_, "the outputs");
  return outputs_[rank][name] = std::move(expected);
}

Shape Call::shape_of(const Extents& extents, Index rank) const {
  Shape shape;
  for (const Extent& extent : extents) {
    shape.push_back(extent.symbol.empty() ? extent.size : size(extent.symbol, rank));
  }
  return shape;
}

std::vector<View> Call::outputs(const std::string& name, DType dtype, const Extents& extents) {
  std::vector<View> views;
  views.reserve(ranks());
  for (Index rank = 0; rank < ranks(); ++rank) {
    views.push_back(output(rank, name, {Tensor(dtype, shape_of(extents, rank))}).tensor.view());
  }
  return views;
}

void Call::integer_outputs(const std::string& name, DType dtype, const Extents& extents,
                           const std::function<std::vector<Index>(Index)>& values_on) {
  const std::vector<View> views = outputs(name, dtype, extents);
  for (Index rank = 0; rank < ranks(); ++rank) store_integers(values_on(rank), views[rank]);
}

Expected& Call::expected(Index rank, std::string_view name) {
  return outputs_[rank].at(std::string(name));
}

void Call::amend(std::string_view name, const std::function<void(Expected&, Index)>& change) {
  for (Index rank = 0; rank < ranks(); ++rank) change(expected(rank, name), rank);
}

std::vector<std::string> Call::unread_params() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : capture_.params) {
    if (!params_read_.contains(name)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> Call::warnings() const {
  std::set<std::string> unread;
  for (const std::string& name : unread_params()) unread.insert("the parameter " + quote(name));
  const auto add_inputs = [&](const RankCall& side) {
    for (const auto& [name, tensor] : side.inputs) {
      if (!inputs_read_.contains(name)) unread.insert("the input " + quote(name));
    }
  };
  add_inputs(capture_.common);
  std::ranges::for_each(capture_.ranks, add_inputs);
  std::vector<std::string> all = warnings_;
  for (const std::string& what : unread) all.push_back(what + " plays no part in this call");
  return all;
}

}  // namespace tokenyard::reference
