#include "python/operations.h"

#include "app/formats/capture.h"
#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/layer/read_layer.h"
#include "reference/exchange/exchange.h"
#include "reference/experts/routed.h"
#include "sim/config/scenario.h"

namespace tokenyard::python {
namespace {

std::string described(const ConstView& view) { return describe(view.dtype, view.shape); }

Views part_of(const Views& views, Index first, Index count) {
  return {views.begin() + first, views.begin() + first + count};
}

/// All must be of one type that is computed in, and have so many axes.
void require_real(const Views& views, std::size_t axes, std::string_view what) {
  using enum DType;
  for (const ConstView& view : views) {
    const DType dtype = view.dtype;
    require(view.shape.size() == axes &&
                (dtype == f64 || dtype == f32 || dtype == bf16 || dtype == f16),
            "{} must have {} axes, in float64, float32, bfloat16 or float16, not {}", what, axes,
            described(view));
    require(dtype == views[0].dtype && view.row_size() == views[0].row_size(),
            "{} differ between ranks: {} and {}", what, described(views[0]), described(view));
  }
}

reference::Matrix<Index> ids_in(const ConstView& view) {
  require(view.shape.size() == 2 && !is_floating(view.dtype) && view.dtype != DType::boolean &&
              view.shape[1] > 0,
          "ids must be integers of the shape [tokens, top_k], not {}", described(view));
  return {view.rows(), view.shape[1], load_integers(view)};
}

Index local_share(Index experts, Index ranks) {
  require(ranks >= 1 && ranks <= max_capture_ranks, "there must be 1 to {} ranks, not {}",
          max_capture_ranks, ranks);
  require(experts <= sim::max_experts, "there may be {} experts at most, not {}", sim::max_experts,
          experts);
  require(experts >= 1 && experts % ranks == 0, "{} experts do not divide among {} ranks", experts,
          ranks);
  return experts / ranks;
}

/// Calls `work` with a value of the type that tensors like this one are computed in.
template <class Work>
Evaluated in_type_of(const ConstView& view, const Work& work) {
  return view.dtype == DType::f64 ? work(0.0) : work(0.0F);
}

reference::Arithmetic arithmetic_of(const ConstView& view) {
  return {.values = view.dtype == DType::f64 ? DType::f32 : view.dtype};
}

template <class Real>
Tensor tensor_of(const std::vector<Real>& values, const ConstView& like) {
  if (like.dtype != DType::f64)
    return float_tensor(like.dtype, like.shape, std::vector<float>(values.begin(), values.end()));
  Tensor tensor(like.dtype, like.shape);
  std::ranges::copy(values, tensor.view().as<double>().begin());
  return tensor;
}

template <class Real>
void append(Tensors& tensors, const reference::Matrices<Real>& matrices, DType dtype) {
  for (const reference::Matrix<Real>& own : matrices)
    tensors.push_back(tensor_of(own.values, {nullptr, dtype, {own.rows, own.columns}}));
}

/// The ranks' matrices as one tensor.
template <class Real>
Tensor joined(const reference::Matrices<Real>& parts, const ConstView& like) {
  std::vector<Real> all;
  for (const reference::Matrix<Real>& part : parts)
    all.insert(all.end(), part.values.begin(), part.values.end());
  return tensor_of(all, like);
}

Index ranks_of(const Exchange& exchange) { return std::ssize(exchange.plan->ranks); }

void require_count(const Exchange& exchange, Index given, std::string_view what) {
  require(given == ranks_of(exchange), "the plan has {} ranks, and {} are given for {}",
          ranks_of(exchange), what, given);
}

void require_rows(const Exchange& exchange, const Views& rows) {
  require_count(exchange, std::ssize(rows), "rows");
  for (Index rank = 0; rank < std::ssize(rows); ++rank) {
    require(!rows[rank].shape.empty() && rows[rank].rows() == exchange.plan->received_rows(rank),
            "rank {} receives {} rows, and has {}", rank, exchange.plan->received_rows(rank),
            described(rows[rank]));
  }
}

/// Dispatch, or with `is_back` combine, on the tensors' own bytes.
Tensors moved(const reference::Plan& plan, const Views& from, bool is_back) {
  Tensors to;
  std::vector<View> views;
  for (Index rank = 0; rank < std::ssize(from); ++rank) {
    Shape shape = from[rank].shape;
    require(!shape.empty(), "rank {} has a single number, and no rows", rank);
    shape[0] = is_back ? plan.tokens(rank) : plan.received_rows(rank);
    views.push_back(to.emplace_back(from[rank].dtype, shape).view());
  }
  if (!is_back) {
    dispatch(plan, from, views);
    return to;
  }
  require(is_floating(from[0].dtype), "rows of {} cannot be summed", described(from[0]));
  combine(plan, reference::in_slot_order(arithmetic_of(from[0]).values), from, views);
  return to;
}

Evaluated moving(const Exchange& exchange, const Views& from, bool is_back) {
  return {moved(*exchange.plan, from, is_back),
          [plan = exchange.plan, is_back](const Views& gradients) {
            return moved(*plan, gradients, !is_back);
          }};
}

std::vector<reference::ExpertWeights> dealt(const ConstView& up, const ConstView& down, Index ranks,
                                            const ConstView& rows, Index halves = 2) {
  require_real({up}, 3, "the experts' up matrices");
  require(down.shape == Shape{up.shape[0], up.shape[2] / halves, rows.row_size()} &&
              up.shape[1] == rows.row_size() && up.shape[2] % halves == 0 && up.size() > 0 &&
              up.dtype == rows.dtype && down.dtype == rows.dtype,
          "for tokens of {}, experts must be [E, H, 2 I] and [E, I, H] of that type, not {} and {}",
          described(rows), described(up), described(down));
  const Index local = local_share(up.rows(), ranks);
  std::vector<reference::ExpertWeights> all(ranks);
  for (Index rank = 0; rank < ranks; ++rank)
    all[rank] = {up.slice(rank * local, local), down.slice(rank * local, local)};
  return all;
}

reference::MoeLayer layer_of(const reference::Gate& gate, const Views& tokens,
                             const std::vector<std::string>& names, const Views& matrices,
                             const std::string& options) {
  const auto find = [&](std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(matrices[found - names.begin()]);
  };
  const auto get = [&](std::string_view name) { return find(name).value_or(ConstView{}); };
  const Index ranks = std::ssize(tokens);
  require_real({get("router")}, 2, "the router");
  reference::MoeLayer layer{.router = get("router"),
                            .gate = gate,
                            .layout = {},
                            .experts = {},
                            .arithmetic = arithmetic_of(tokens[0]),
                            .router_bias = find("router_bias"),
                            .shared_gate = find("shared_gate")};
  const Capture capture{"", app::parse_params(options), {{}}};
  reference::Call call(capture, 1);
  reference::layer::read_options(call, layer);
  for (const std::string& name : call.unread_params())
    throw InputError(fmt::format("a layer has no option {}", quote(name)));
  const Index halves = layer.arithmetic.activation.gated ? 2 : 1;
  layer.experts = dealt(get("up"), get("down"), ranks, tokens[0], halves);
  const Index local = layer.experts[0].up.rows();
  require(layer.router.row_size() == local * ranks + layer.zero_experts,
          "the router of {} does not score {} experts", described(layer.router),
          local * ranks + layer.zero_experts);
  layer.layout = reference::by_rank(ranks, local);
  for (const auto& [name, member] : {std::pair{"up_bias", &reference::ExpertWeights::up_bias},
                                     {"down_bias", &reference::ExpertWeights::down_bias}}) {
    if (!find(name)) continue;
    require(get(name).shape.size() == 2 && get(name).rows() == local * ranks,
            "{} is {}, and needs a row for each expert", name, described(get(name)));
    for (Index rank = 0; rank < ranks; ++rank)
      layer.experts[rank].*member = get(name).slice(rank * local, local);
  }
  if (find("shared_up"))
    layer.shared = dealt(get("shared_up"), get("shared_down"), 1, tokens[0], halves)[0];
  return layer;
}

}  // namespace

Exchange::Exchange(const Views& ids, Index experts, bool has_row_per_expert)
    : local_experts(local_share(experts, std::ssize(ids))), has_row_per_expert(has_row_per_expert) {
  reference::Routing routing{ids_in(ids[0]).columns, {}};
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    reference::Matrix<Index> own = ids_in(ids[rank]);
    require(own.columns == routing.top_k, "rank {} has top-{}, and rank 0 top-{}", rank,
            own.columns, routing.top_k);
    try {
      check_choice(own, own.rows, own.columns, experts);
    } catch (const InputError& error) {
      throw InputError(fmt::format("rank {}: {}", rank, error.what()));
    }
    routing.ranks.push_back({std::move(own.values), {}});
  }
  const reference::Layout layout = reference::by_rank(std::ssize(ids), local_experts);
  plan = std::make_shared<const reference::Plan>(
      make_plan(routing, has_row_per_expert ? by_expert(layout, local_experts) : layout));
}

Evaluated gate_on(const reference::Gate& gate, const Views& inputs) {
  require_real(inputs, 2, "logits");
  const ConstView& logits = inputs.at(0);
  return in_type_of(logits, [&]<class Real>(Real) {
    const reference::Matrix<Real> values = reference::load_matrix<Real>(logits);
    const std::vector<Index> ids = choose_experts(gate, values);
    auto weights = gate_weights(gate, values, ids);
    Evaluated result{{}, [logits, back = std::move(weights.backward)](const Views& gradients) {
                       return Tensors{tensor_of(
                           back(reference::load_matrix<Real>(gradients[0])).values, logits)};
                     }};
    append<Real>(result.values, {weights.value}, sizeof(Real) == 8 ? DType::f64 : DType::f32);
    result.values.push_back(integer_tensor(DType::i64, {values.rows, gate.top_k}, ids));
    return result;
  });
}

Evaluated balance_on(const reference::Gate& gate, const ConstView& ids, const Views& inputs) {
  require_real(inputs, 2, "logits");
  const ConstView& logits = inputs.at(0);
  const reference::Matrix<Index> chosen = ids_in(ids);
  validate(gate, logits.row_size());
  check_choice(chosen, logits.rows(), gate.top_k, logits.row_size());
  return in_type_of(logits, [&]<class Real>(Real) {
    auto loss = balance_loss(gate, reference::load_matrix<Real>(logits), chosen.values);
    return Evaluated{
        {tensor_of<Real>({loss.value}, {nullptr, sizeof(Real) == 8 ? DType::f64 : DType::f32, {}})},
        [logits, back = std::move(loss.backward)](const Views& gradients) {
          return Tensors{tensor_of(back(load<Real>(gradients[0])[0]).values, logits)};
        }};
  });
}

Evaluated dispatch_on(const Exchange& exchange, const Views& inputs) {
  require_count(exchange, std::ssize(inputs), "tokens");
  return moving(exchange, inputs, false);
}

Evaluated combine_on(const Exchange& exchange, const Views& inputs) {
  const Index ranks = ranks_of(exchange);
  const Views rows = part_of(inputs, 0, std::min(ranks, std::ssize(inputs)));
  require_rows(exchange, rows);
  if (std::ssize(inputs) == ranks) return moving(exchange, rows, true);
  require(exchange.has_row_per_expert, "weights need a plan with a row for each expert");
  require_count(exchange, std::ssize(inputs) - ranks, "weights");
  const Views weights = part_of(inputs, ranks, ranks);
  require_real(rows, 2, "rows");
  require_real(weights, 2, "weights");
  for (Index rank = 0; rank < ranks; ++rank) {
    require(weights[rank].shape == Shape{exchange.plan->tokens(rank), exchange.plan->top_k},
            "the weights of rank {} are {}, and so not of the shape of its ids", rank,
            described(weights[rank]));
  }
  return in_type_of(rows[0], [&]<class Real>(Real) {
    auto sums = weighted_combine(exchange.plan, reference::load_matrices<Real>(rows),
                                 reference::load_matrices<Real>(weights), arithmetic_of(rows[0]));
    Evaluated result{{},
                     [of_rows = rows[0].dtype, of_weights = weights[0].dtype,
                      back = std::move(sums.backward)](const Views& gradients) {
                       const reference::CombineGradients<Real> of =
                           back(reference::load_matrices<Real>(gradients));
                       Tensors all;
                       append(all, of.rows, of_rows);
                       append(all, of.weights, of_weights);
                       return all;
                     }};
    append(result.values, sums.value, rows[0].dtype);
    return result;
  });
}

Evaluated experts_on(const Exchange& exchange, const Views& inputs) {
  require(exchange.has_row_per_expert, "experts need a plan with a row for each expert");
  const Views rows = part_of(inputs, 0, std::ssize(inputs) - 2);
  require_rows(exchange, rows);
  require_real(rows, 2, "rows");
  const ConstView& up = inputs[rows.size()];
  const ConstView& down = inputs.back();
  const std::vector<reference::ExpertWeights> experts = dealt(up, down, std::ssize(rows), rows[0]);
  require(experts[0].up.rows() == exchange.local_experts,
          "the plan has {} experts, and the matrices {}", exchange.local_experts * std::ssize(rows),
          up.rows());
  return in_type_of(up, [&]<class Real>(Real) {
    Evaluated result;
    std::vector<std::function<reference::ExpertGradients<Real>(const reference::Matrix<Real>&)>>
        backs;
    for (std::size_t rank = 0; rank < rows.size(); ++rank) {
      auto own = run_experts(reference::load_matrix<Real>(rows[rank]),
                             exchange.plan->ranks[rank].segments, experts[rank], arithmetic_of(up));
      append<Real>(result.values, {std::move(own.value)}, up.dtype);
      backs.push_back(std::move(own.backward));
    }
    result.backward = [up, down, backs = std::move(backs)](const Views& gradients) {
      Tensors all;
      reference::Matrices<Real> ups;
      reference::Matrices<Real> downs;
      for (std::size_t rank = 0; rank < backs.size(); ++rank) {
        reference::ExpertGradients<Real> own =
            backs[rank](reference::load_matrix<Real>(gradients[rank]));
        append<Real>(all, {std::move(own.rows)}, up.dtype);
        ups.push_back(std::move(own.up));
        downs.push_back(std::move(own.down));
      }
      all.push_back(joined(ups, up));
      all.push_back(joined(downs, down));
      return all;
    };
    return result;
  });
}

Evaluated layer_on(const reference::Gate& gate, Index ranks, const std::vector<std::string>& names,
                   const std::string& options, const Views& inputs) {
  local_share(ranks > 0 ? ranks : 1, ranks);
  const Views tokens = part_of(inputs, 0, ranks);
  const Views matrices = part_of(inputs, ranks, std::ssize(names));
  require_real(tokens, 2, "tokens");
  const reference::MoeLayer layer = layer_of(gate, tokens, names, matrices, options);
  const DType dtype = tokens[0].dtype;
  return in_type_of(tokens[0], [&]<class Real>(Real) {
    reference::MoeResult<Real> run = run_layer(layer, reference::load_matrices<Real>(tokens));
    Evaluated result{
        {},
        [dtype, names, matrices, back = std::move(run.output.backward)](const Views& gradients) {
          const reference::MoeGradients<Real> of = back(reference::load_matrices<Real>(gradients));
          Tensors all;
          append(all, of.tokens, dtype);
          for (std::size_t i = 0; i < matrices.size(); ++i)
            all.push_back(tensor_of(of.of(names[i]), matrices[i]));
          return all;
        }};
    append(result.values, run.output.value, dtype);
    for (Index rank = 0; rank < ranks; ++rank)
      result.values.push_back(integer_tensor(DType::i64, {tokens[rank].rows(), gate.top_k},
                                             run.routing.ranks[rank].ids));
    return result;
  });
}

}  // namespace tokenyard::python
