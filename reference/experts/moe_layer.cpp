#include "reference/experts/moe_layer.h"

#include "core/params.h"
#include "core/require.h"
#include "reference/exchange/matrix_exchange.h"
#include "reference/experts/routed.h"

namespace tokenyard::reference {
namespace {

template <class Real>
Matrix<Real> operator+(const Matrix<Real>& a, const Matrix<Real>& b) {
  return a.values.empty() ? b : elementwise(std::plus{}, a, b);
}

template <class Real>
constexpr bool is_bounded = std::is_same_v<Real, Bounded>;

void check_size(const std::optional<ConstView>& view, const Shape& shape, std::string_view name) {
  if (!view) return;
  require(view->shape == shape, "{} is {}, and must be {}", name,
          describe(view->dtype, view->shape), describe(view->dtype, shape));
}

void check_expert_shapes(const ExpertWeights& weights, Index hidden, bool gated) {
  const Shape& down = weights.down.shape;
  require(down.size() == 3 && down[2] == hidden &&
              weights.up.shape == Shape{down[0], hidden, (gated ? 2 : 1) * down[1]},
          "experts of {} and {} are not [L, H, {}I] and [L, I, H] with H = {}",
          describe(weights.up.dtype, weights.up.shape), describe(weights.down.dtype, down),
          gated ? "2 " : "", hidden);
  check_size(weights.up_bias, {down[0], weights.up.shape[2]}, "up_bias");
  check_size(weights.down_bias, {down[0], hidden}, "down_bias");
}

ConstView with_shape(const ConstView& view, Shape shape) {
  return {view.data, view.dtype, std::move(shape)};
}

template <class Real>
void check_shapes(const MoeLayer& layer, const Matrices<Real>& tokens) {
  require(!tokens.empty() && tokens.size() == layer.experts.size(),
          "{} ranks have tokens, and {} have experts", tokens.size(), layer.experts.size());
  require(layer.router.shape.size() == 2, "the router is not a matrix");
  const Index hidden = layer.router.rows();
  for (std::size_t rank = 0; rank < tokens.size(); ++rank) {
    require(tokens[rank].columns == hidden,
            "rank {}: tokens have {} columns, and the router {} rows", rank, tokens[rank].columns,
            hidden);
    check_expert_shapes(layer.experts[rank], hidden, layer.arithmetic.activation.gated);
  }
  check_size(layer.router_bias, {layer.router.row_size()}, "router_bias");
  check_size(layer.shared_gate, {hidden}, "shared_gate");
  require(layer.shared || !layer.shared_gate, "there is a shared_gate, and no shared expert");
  if (!layer.shared) return;
  check_expert_shapes(*layer.shared, hidden, layer.arithmetic.activation.gated);
  require(layer.shared->up.rows() == 1, "shared experts must be joined into one wide expert");
}

/// One rank's weights, [tokens, top_k]. Adds its ids and its balance loss to `result`.
template <class Real>
Differentiable<Matrix<Real>, MatmulGradients<Real>> route(const MoeLayer& layer,
                                                          const Matrix<Real>& tokens,
                                                          MoeResult<Real>& result) {
  auto logits = router_logits(layer, tokens);
  if constexpr (is_bounded<Real>) {
    const std::vector<Index> ids =
        choose_experts(layer.gate, elementwise(&Bounded::value, logits.value));
    result.routing.ranks.push_back({ids, {}});
    return then(std::move(logits), [&](const Matrix<Real>& own) {
      return gate_weights(layer.gate, own, ids, layer.arithmetic.values);
    });
  } else {
    const std::vector<Index> ids = choose_experts(layer.gate, logits.value);
    auto weights = gate_weights(layer.gate, logits.value, ids);
    weights.value = narrow(layer.arithmetic.weights, std::move(weights.value));
    auto loss = balance_loss(layer.gate, logits.value, ids);
    result.routing.ranks.push_back(
        {ids, {weights.value.values.begin(), weights.value.values.end()}});
    result.balance_losses.push_back(loss.value);
    return {std::move(weights.value),
            [project = std::move(logits.backward), weigh = std::move(weights.backward),
             balance = std::move(loss.backward),
             share = static_cast<Real>(layer.balance_weight)](const Matrix<Real>& gradient) {
              return project(weigh(gradient) + balance(share));
            }};
  }
}

/// Each row times its element of `factors`, [rows, 1]. The gradients are those of both.
template <class Real>
Differentiable<Matrix<Real>, std::pair<Matrix<Real>, Matrix<Real>>> scaled_rows(
    const Matrix<Real>& rows, const Matrix<Real>& factors, DType dtype) {
  const auto scaled = [=](Matrix<Real> own) {
    for (Index cell = 0; cell < std::ssize(own.values); ++cell)
      own.values[cell] = narrow(dtype, own.values[cell] * factors.values[cell / own.columns]);
    return own;
  };
  return {scaled(rows), [=](const Matrix<Real>& gradient) {
            const Matrix<Real> terms =
                narrow(dtype, elementwise(std::multiplies{}, gradient, rows));
            Matrix<Real> sums{rows.rows, 1};
            for (Index row = 0; row < rows.rows; ++row)
              sums.values[row] = narrow(dtype, total<Real>(terms.row(row)));
            return std::pair(scaled(gradient), sums);
          }};
}

/// Its backward pass adds to the layer's gradients, and returns that of the tokens.
template <class Real>
struct Branch {
  Matrix<Real> value;
  std::function<Matrix<Real>(const Matrix<Real>& gradient, MoeGradients<Real>& all,
                             Matrix<Real>& of_weights)>
      backward;
};

template <class Real>
Branch<Real> shared_expert(const MoeLayer& layer, const ExpertWeights& weights,
                           const Matrix<Real>& tokens) {
  Arithmetic arithmetic = layer.arithmetic;
  arithmetic.activation.limit = layer.shared_limit.value_or(arithmetic.activation.limit);
  auto own = then(
      run_experts(tokens, {{0, tokens.rows}}, weights, arithmetic), [&](const Matrix<Real>& rows) {
        const auto scaled = [factor = Real{layer.shared_scale}](const Matrix<Real>& all) {
          return elementwise([&](Real value) { return value * factor; }, all);
        };
        return Differentiable<Matrix<Real>>{scaled(rows), scaled};
      });
  const auto backward = [through = std::move(own.backward)](const Matrix<Real>& gradient,
                                                            MoeGradients<Real>& all,
                                                            Matrix<Real>& /*of_weights*/) {
    ExpertGradients<Real> of = through(gradient);
    all.shared_up = all.shared_up + of.up;
    all.shared_down = all.shared_down + of.down;
    return std::move(of.rows);
  };
  if (!layer.shared_gate) return {std::move(own.value), backward};

  // It is a sigmoid router of one expert.
  const MoeLayer gating{.router = with_shape(*layer.shared_gate, {tokens.columns, 1}),
                        .gate = {.score = Gate::Score::sigmoid},
                        .layout = {},
                        .experts = {},
                        .arithmetic = arithmetic};
  MoeResult<Real> unused;
  auto factors = route(gating, tokens, unused);
  auto gated = scaled_rows(own.value, factors.value, arithmetic.weights);
  return {std::move(gated.value),
          [=, split = std::move(gated.backward), through_gate = std::move(factors.backward)](
              const Matrix<Real>& gradient, MoeGradients<Real>& all, Matrix<Real>& of_weights) {
            const auto [of_rows, of_factors] = split(gradient);
            const MatmulGradients<Real> gate = through_gate(of_factors);
            all.shared_gate = all.shared_gate + gate.weights;
            return backward(of_rows, all, of_weights) + gate.rows;
          }};
}

/// Takes their slots out of `ids`.
template <class Real>
Branch<Real> zero_experts(const MoeLayer& layer, const Matrix<Real>& tokens,
                          const Matrix<Real>& weights, std::vector<Index>& ids) {
  Matrix<Real> factors{tokens.rows, 1};
  std::vector<Index> slots;
  for (Index slot = 0; slot < std::ssize(ids); ++slot) {
    if (ids[slot] < layer.router.row_size() - layer.zero_experts) continue;
    ids[slots.emplace_back(slot)] = -1;
    Real& sum = factors.values[slot / weights.columns];
    sum = narrow(layer.arithmetic.weights, sum + weights.values[slot]);
  }
  auto own = scaled_rows(tokens, factors, layer.arithmetic.weights);
  return {std::move(own.value),
          [slots, split = std::move(own.backward)](
              const Matrix<Real>& gradient, MoeGradients<Real>& /*all*/, Matrix<Real>& of_weights) {
            auto [of_tokens, of_factors] = split(gradient);
            for (const Index slot : slots)
              of_weights.values[slot] = of_factors.values[slot / of_weights.columns];
            return std::move(of_tokens);
          }};
}

/// On a receiver, rows go to its experts and back by a plan of their own, with one rank.
std::shared_ptr<const Plan> local_plan(const Plan& plan, Index rank, Index local_experts) {
  return std::make_shared<const Plan>(
      make_plan({plan.top_k, {{received_experts(plan, rank), {}}}},
                by_expert(by_rank(1, local_experts), local_experts)));
}

template <class Real>
Differentiable<Matrices<Real>, RoutedGradients<Real>> exchange(const MoeLayer& layer, Plan plan,
                                                               const Matrices<Real>& tokens,
                                                               const Matrices<Real>& weights,
                                                               const TermObserver<Real>& observe) {
  Matrices<Real> rows = dispatch(plan, tokens);
  const Matrices<Real> row_weights = dispatch(plan, weights);
  std::vector<std::function<RoutedGradients<Real>(const Matrices<Real>&)>> through_ranks;
  for (Index rank = 0; rank < std::ssize(rows); ++rank) {
    const RowObserver<Real> show = [&](const Plan& local, const Matrices<Real>& terms) {
      local.for_each_row(0, [&](Index row, const Slot& slot) {
        const Slot source = plan.ranks[rank].sources[slot.token].value_or(Slot{});
        if (observe) observe({source.rank, source.token, slot.k}, terms[0].row(row));
      });
    };
    auto own = routed_experts<Real>(local_plan(plan, rank, layer.experts[rank].up.rows()),
                                    {rows[rank]}, {row_weights[rank]}, {&layer.experts[rank], 1},
                                    layer.arithmetic, show);
    rows[rank] = narrow(layer.arithmetic.values, std::move(own.value[0]));
    through_ranks.push_back(std::move(own.backward));
  }
  Matrices<Real> sums = combine(plan, rows, DType::f32);
  auto backward = [plan = std::move(plan),
                   through_ranks = std::move(through_ranks)](const Matrices<Real>& gradient) {
    RoutedGradients<Real> all;
    const Matrices<Real> received = dispatch(plan, gradient);
    for (std::size_t rank = 0; rank < received.size(); ++rank) {
      RoutedGradients<Real> own = through_ranks[rank]({received[rank]});
      for (const auto part : {&RoutedGradients<Real>::tokens, &RoutedGradients<Real>::weights,
                              &RoutedGradients<Real>::up, &RoutedGradients<Real>::down,
                              &RoutedGradients<Real>::up_bias, &RoutedGradients<Real>::down_bias}) {
        (all.*part).push_back(std::move((own.*part)[0]));
      }
    }
    all.tokens = combine(plan, all.tokens, DType::f32);
    all.weights = combine(plan, all.weights, DType::f32);
    return all;
  };
  return {std::move(sums), std::move(backward)};
}

}  // namespace

template <class Real>
std::vector<Real> MoeGradients<Real>::of(std::string_view name) const {
  const auto one = [](const Matrix<Real>& own) { return std::span(&own, 1); };
  const Named<std::span<const Matrix<Real>>> parts = {{"router", one(router)},
                                                      {"up", up},
                                                      {"down", down},
                                                      {"shared_up", one(shared_up)},
                                                      {"shared_down", one(shared_down)},
                                                      {"router_bias", one(router_bias)},
                                                      {"up_bias", up_bias},
                                                      {"down_bias", down_bias},
                                                      {"shared_gate", one(shared_gate)}};
  std::vector<Real> all;
  for (const Matrix<Real>& part : required(parts, name))
    all.insert(all.end(), part.values.begin(), part.values.end());
  return all;
}

template <class Real>
Differentiable<Matrix<Real>, MatmulGradients<Real>> router_logits(const MoeLayer& layer,
                                                                  const Matrix<Real>& tokens) {
  const Index experts = layer.router.row_size();
  return grouped_matmul(
      tokens, {{0, tokens.rows}}, with_shape(layer.router, {1, layer.router.rows(), experts}),
      is_bounded<Real> ? layer.arithmetic.values : DType::f32,
      layer.router_bias ? std::optional(with_shape(*layer.router_bias, {1, experts}))
                        : std::nullopt);
}

template <class Real>
MoeResult<Real> run_layer(const MoeLayer& layer, const Matrices<Real>& tokens,
                          const TermObserver<Real>& observe) {
  check_shapes(layer, tokens);
  const DType dtype = layer.arithmetic.values;
  MoeResult<Real> result{{}, {layer.gate.top_k, {}}, {}};
  Routing sent = result.routing;
  Matrices<Real> weights;
  std::vector<std::function<MatmulGradients<Real>(const Matrix<Real>&)>> through_gates;
  std::vector<std::vector<Branch<Real>>> branches;
  for (const Matrix<Real>& own : tokens) {
    auto routed = route(layer, own, result);
    sent.ranks.push_back(result.routing.ranks.back());
    std::vector<Branch<Real>>& local = branches.emplace_back();
    if (layer.shared) local.push_back(shared_expert(layer, *layer.shared, own));
    if (layer.zero_experts > 0)
      local.push_back(zero_experts(layer, own, routed.value, sent.ranks.back().ids));
    weights.push_back(std::move(routed.value));
    through_gates.push_back(std::move(routed.backward));
  }
  auto routed = exchange(layer, make_plan(sent, layer.layout), tokens, weights, observe);
  for (Index rank = 0; rank < std::ssize(tokens); ++rank) {
    Matrix<Real>& sum = routed.value[rank];
    for (const Branch<Real>& branch : branches[rank]) {
      sum = sum + branch.value;
      for (Index token = 0; observe && token < sum.rows; ++token)
        observe({rank, token, -1}, branch.value.row(token));
    }
    result.output.value.push_back(narrow(dtype, std::move(sum)));
  }

  result.output.backward =
      [dtype, through_gates = std::move(through_gates), branches = std::move(branches),
       through_exchange = std::move(routed.backward)](const Matrices<Real>& gradient) {
        RoutedGradients<Real> of = through_exchange(gradient);
        MoeGradients<Real> all;
        all.up = std::move(of.up);
        all.down = std::move(of.down);
        all.up_bias = std::move(of.up_bias);
        all.down_bias = std::move(of.down_bias);
        for (std::size_t rank = 0; rank < gradient.size(); ++rank) {
          Matrices<Real> others;
          for (const Branch<Real>& branch : branches[rank])
            others.push_back(branch.backward(gradient[rank], all, of.weights[rank]));
          const MatmulGradients<Real> gate = through_gates[rank](of.weights[rank]);
          all.router = all.router + gate.weights;
          all.router_bias = all.router_bias + gate.bias;
          Matrix<Real> sum = of.tokens[rank] + gate.rows;
          for (const Matrix<Real>& other : others) sum = sum + other;
          all.tokens.push_back(narrow(dtype, std::move(sum)));
        }
        return all;
      };
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TOKENYARD_INSTANTIATE(T)                                                          \
  template struct MoeGradients<T>;                                                        \
  template Differentiable<Matrix<T>, MatmulGradients<T>> router_logits(const MoeLayer&,   \
                                                                       const Matrix<T>&); \
  template MoeResult<T> run_layer(const MoeLayer&, const Matrices<T>&, const TermObserver<T>&);
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_INSTANTIATE(float)
TOKENYARD_INSTANTIATE(double)
TOKENYARD_INSTANTIATE(Bounded)
#undef TOKENYARD_INSTANTIATE

}  // namespace tokenyard::reference
