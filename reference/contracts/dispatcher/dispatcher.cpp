// Dispatch and combine, of anyone's making: any order, padding and placement of the rows.
#include <deque>

#include "core/number.h"
#include "core/parallel.h"
#include "core/require.h"
#include "reference/contracts/dispatcher/arrivals.h"
#include "reference/contracts/dispatcher/sum_range.h"
#include "reference/contracts/registry.h"

namespace tokenyard::reference::dispatcher {
namespace {

/// So that a row too many can be returned, and seen.
constexpr Index spare_rows = 4;

std::string name_of(const Slot& slot) {
  return fmt::format("token {} of rank {}", slot.token, slot.rank);
}

/// For all that could come, with each expert's rows padded to the `alignment`.
std::vector<Index> room_on_ranks(Call& call, const Sent& sent) {
  const Index alignment = call.integer("alignment", 1, 4096, 1);
  std::vector<Index> counts(sent.holders.size());
  for (const RankRouting& own : sent.routing.ranks) {
    for (const Index id : own.ids) {
      if (id >= 0) ++counts[id];
    }
  }
  std::vector<Index> room(call.ranks(), spare_rows);
  for (std::size_t id = 0; id < counts.size(); ++id) {
    for (const Index rank : sent.holders[id]) room[rank] += round_up(counts[id], alignment);
  }
  return room;
}

/// Those without a slot, by their expert, which for padding is -1.
using FreeRows = std::map<Index, std::deque<Index>>;

FreeRows free_rows_of(const Arrivals& own) {
  FreeRows free;
  for (Index row = 0; row < std::ssize(own.experts); ++row) {
    if (!own.slots[row]) free[std::max<Index>(own.experts[row], -1)].push_back(row);
  }
  return free;
}

/// Gives the slots that did not arrive the rows that look most like them: their expert's wrong
/// ones, then other wrong ones, then padding, and then new ones.
void place_rest(const Sent& sent, const std::vector<Slot>& left, std::vector<Arrivals>& ranks,
                std::vector<std::optional<Explanation>>& found) {
  std::vector<FreeRows> free(ranks.size());
  std::ranges::transform(ranks, free.begin(), free_rows_of);
  const auto put = [&](Index rank, const Slot& slot, Index expert) {
    const auto rows = free[rank].find(expert);
    if (rows == free[rank].end()) return false;
    ranks[rank].slots[rows->second.front()] = slot;
    rows->second.pop_front();
    if (rows->second.empty()) free[rank].erase(rows);
    return true;
  };
  std::vector<Slot> lost;
  for (const Slot& slot : left) {
    const Index id = sent.id_of(slot);
    if (std::ranges::none_of(sent.holders[id], [&](Index rank) { return put(rank, slot, id); }))
      lost.push_back(slot);
  }
  for (const Slot& slot : lost) {
    const Index rank = sent.holders[sent.id_of(slot)][0];
    const Index other = free[rank].empty() ? -1 : free[rank].rbegin()->first;
    if (!put(rank, slot, other)) ranks[rank].slots.emplace_back(slot);
    if (found[rank]) continue;
    found[rank] = {
        other < 0 ? "missing-contribution" : "wrong-index",
        fmt::format("{} did not reach expert {} on rank {}{}", name_of(slot), sent.id_of(slot),
                    rank,
                    other < 0 ? "" : fmt::format(", where a row too many has the id {}", other))};
  }
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (found[rank] || free[rank].empty() || free[rank].rbegin()->first < 0) continue;
    const auto& [id, rows] = *free[rank].rbegin();
    found[rank] = {
        "extra-contribution",
        fmt::format("row {} on rank {} has the id {}, and no slot is left that it could be for",
                    rows.front(), rank, id)};
  }
}

void add_rows(Call& call, const Sent& sent, Index rank, const Arrivals& own,
              const std::optional<Explanation>& found) {
  const Index count = std::ssize(own.slots);
  const Index hidden = call.size("H");
  Expected rows{Tensor(sent.row_dtype(), {count, hidden})};
  rows.bounds.resize(sent.is_quantized() ? count * hidden : 0);
  std::vector<Index> experts(count, -1);
  for (Index row = 0; row < count; ++row) {
    const std::optional<Slot>& slot = own.slots[row];
    if (!slot) {
      if (row < std::ssize(own.experts)) experts[row] = std::min<Index>(own.experts[row], -1);
      rows.leave_rows_open(row, 1);
      continue;
    }
    experts[row] = sent.id_of(*slot);
    const View to = rows.tensor.view().row(row);
    const ConstView from = sent.row_of(*slot);
    if (sent.is_quantized()) {
      store(load(from), to);
      std::ranges::copy(sent.bounds_of(*slot), rows.bounds.begin() + row * hidden);
      continue;
    }
    const bool is_seen = row < own.rows.rows() &&
                         !std::ranges::equal(own.rows.row(row).bytes(), from.bytes()) &&
                         fingerprint(own.rows.row(row)) == fingerprint(from);
    std::ranges::copy((is_seen ? own.rows.row(row) : from).bytes(), to.data);
  }
  call.output(rank, "rows", std::move(rows));
  call.output(rank, "experts", {integer_tensor(DType::i64, {count}, experts)}).explanation = found;
}

void dispatch(Call& call) {
  const Sent sent(call);
  call.inputs("weights", wide_floats, {"t", "K"});
  call.flag("strided", false);
  const std::vector<Index> room = room_on_ranks(call, sent);
  std::vector<Arrivals> ranks;
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    require(call.was_returned(rank, "rows") == call.was_returned(rank, "experts"),
            R"(rank {}: the outputs "rows" and "experts" can be read only together)", rank);
    const auto experts = call.seen(rank, "experts", DType::i64);
    const auto rows =
        experts ? call.seen(rank, "rows", sent.row_dtype(), {experts->size(), call.size("H")})
                : std::nullopt;
    ranks.push_back(rows && experts ? Arrivals{*rows, load_integers(*experts)}
                                    : Arrivals{{nullptr, sent.row_dtype(), {0, 0}},
                                               std::vector<Index>(room[rank], -1)});
  }
  std::vector<Slot> left = match(sent, ranks);
  const std::vector<Slot> sorted = left;
  std::ranges::transform(call.any_order(std::ssize(left), 0, 0), left.begin(),
                         [&](Index i) { return sorted[i]; });
  std::vector<std::optional<Explanation>> found(call.ranks());
  place_rest(sent, left, ranks, found);
  for (Index rank = 0; rank < call.ranks(); ++rank)
    add_rows(call, sent, rank, ranks[rank], found[rank]);
}

/// A dispatch that was right, and what the experts made of its rows.
class Returned {
 public:
  explicit Returned(Call& call)
      : call_(call), sent_(call), weights_(call.inputs("weights", wide_floats, {"t", "K"})) {
    call.flag("strided", false);
    const Views experts = call.inputs("experts", {DType::i64}, {"n"});
    const Views rows = call.inputs("rows", {sent_.row_dtype()}, {"n", "H"});
    results_ = call.inputs("results", {dtype_}, {"n", "H"});
    for (Index rank = 0; rank < call.ranks(); ++rank) {
      arrivals_.push_back({rows[rank], load_integers(experts[rank])});
      places_.emplace_back(sent_.routing.ranks[rank].ids.size());
    }
    const std::vector<Slot> left = match(sent_, arrivals_);
    if (!left.empty())
      throw InputError(fmt::format(R"(the inputs "rows" and "experts" lack {})", name_of(left[0])));
    for (Index rank = 0; rank < call.ranks(); ++rank) {
      for (Index row = 0; row < rows[rank].rows(); ++row) {
        if (const auto& slot = arrivals_[rank].slots[row])
          places_[slot->rank][slot->token * top_k() + slot->k] = {rank, row};
      }
    }
  }

  DType dtype() const { return dtype_; }
  const Views& results() const { return results_; }

  /// The output `name`, [t, H]: each token's `rows`, with or without its weights.
  void add_sums(const std::string& name, const Views& rows, bool is_weighted, DType dtype,
                bool is_narrow) {
    const Index hidden = call_.size("H");
    call_.outputs(name, dtype, {"t", "H"});
    call_.amend(name, [&](Expected& output, Index rank) {
      output.keeps_nans = true;
      output.sums.resize(sent_.x[rank].rows(), {dtype, Sum::Step::fma});
      output.bounds.resize(call_.eval_options().needs_bounds ? output.tensor.view().size() : 0);
      const View to = output.tensor.view();
      for_each_index(to.rows(), [&](Index token) {
        std::vector<Part> parts;
        const std::vector<float> weights =
            is_weighted ? load(weights_[rank].row(token)) : std::vector(top_k(), 1.0F);
        for (Index k = 0; k < top_k(); ++k) {
          const std::optional<Place>& place = places_[rank][token * top_k() + k];
          if (!place) continue;
          output.sums[token].terms.push_back({rows[place->rank].row(place->row), weights[k]});
          parts.push_back({place->rank, weights[k], load(rows[place->rank].row(place->row))});
        }
        std::ranges::sort(parts, {}, &Part::rank);
        std::vector<float> sums(hidden);
        for (Index i = 0; i < hidden; ++i) {
          const SumRange sum = sum_of(parts, i, is_narrow);
          sums[i] = static_cast<float>(sum.exact());
          if (!output.bounds.empty())
            output.bounds[token * hidden + i] = sum.range(dtype, is_narrow);
        }
        store(sums, to.row(token));
      });
    });
  }

  /// Those of the experts' results, and of the weights.
  void add_gradients(const Views& grad_y) {
    const Index hidden = call_.size("H");
    call_.outputs("grad_results", dtype_, {"n", "H"});
    call_.outputs("grad_weights", weights_[0].dtype, {"t", "K"});
    call_.amend("grad_weights", [](Expected& own, Index) {
      own.bounds.assign(own.tensor.view().size(), between(0, 0));
    });
    call_.amend("grad_results", [&](Expected& output, Index rank) {
      output.bounds.resize(output.tensor.view().size());
      for (Index row = 0; row < results_[rank].rows(); ++row) {
        const std::optional<Slot>& slot = arrivals_[rank].slots[row];
        if (!slot) continue;
        const float weight = load(weights_[slot->rank].row(slot->token))[slot->k];
        const std::vector<float> result = load(results_[rank].row(row));
        std::vector<float> gradient = load(grad_y[slot->rank].row(slot->token));
        SumRange dot(dtype_, false);
        for (Index i = 0; i < hidden; ++i) {
          SumRange product(dtype_, false);
          product.add(weight, gradient[i]);
          product.end_part();
          dot.add(gradient[i], result[i]);
          gradient[i] *= weight;
          if (!arrivals_[rank].has_twin[row])
            output.bounds[row * hidden + i] = product.range(dtype_, false);
        }
        store(gradient, output.tensor.view().row(row));
        dot.end_part();
        Expected& of_weights = call_.expected(slot->rank, "grad_weights");
        of_weights.bounds[slot->token * top_k() + slot->k] = dot.range(weights_[0].dtype, true);
        store(std::vector{static_cast<float>(dot.exact())},
              of_weights.tensor.view().row(slot->token).slice(slot->k, 1));
      }
    });
  }

 private:
  struct Part {
    Index rank;
    float weight;
    std::vector<float> values;
  };

  Index top_k() const { return sent_.routing.top_k; }

  SumRange sum_of(const std::vector<Part>& parts, Index column, bool is_narrow) const {
    SumRange sum(dtype_, is_narrow);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      sum.add(parts[i].weight, parts[i].values[column]);
      if (i + 1 == parts.size() || parts[i + 1].rank != parts[i].rank) sum.end_part();
    }
    return sum;
  }

  Call& call_;
  Sent sent_;
  DType dtype_ = sent_.x[0].dtype;
  Views weights_;
  Views results_;
  std::vector<Arrivals> arrivals_;
  std::vector<std::vector<std::optional<Place>>> places_;  ///< By rank and slot.
};

DType output_dtype(Call& call, DType of_x) {
  return call.choice("output", {"x", "f32"}, "x") == "x" ? of_x : DType::f32;
}

void combine(Call& call) {
  Returned returned(call);
  returned.add_sums("y", returned.results(), true, output_dtype(call, returned.dtype()),
                    call.choice("accumulator", {"f32", "narrow"}, "f32") == "narrow");
}

/// PyTorch adds up the gradients of a row's copies in the row's own type.
void backward(Call& call) {
  Returned returned(call);
  const DType dtype = returned.dtype();
  returned.add_gradients(call.inputs("grad_y", {output_dtype(call, dtype)}, {"t", "H"}));
  returned.add_sums("grad_x", call.inputs("grad_rows", {dtype}, {"n", "H"}), false, dtype, true);
}

}  // namespace

Contract contract() {
  return {{{"dispatcher.dispatch", dispatch},
           {"dispatcher.combine", combine},
           {"dispatcher.backward", backward}}};
}

}  // namespace tokenyard::reference::dispatcher
