#include "reference/experts/moe_layer.h"

#include "core/require.h"
#include "reference/exchange/matrix_exchange.h"
#include "reference/experts/routed.h"

namespace tokenyard::reference {
namespace {

template <class Real>
Matrix<Real> operator+(const Matrix<Real>& a, const Matrix<Real>& b) {
  return a.values.empty() ? b : elementwise(std::plus{}, a, b);
}

void check_expert_shapes(const ExpertWeights& weights, Index hidden) {
  const Shape& down = weights.down.shape;
  require(down.size() == 3 && down[2] == hidden &&
              weights.up.shape == Shape{down[0], hidden, 2 * down[1]},
          "experts of {} and {} are not [L, H, 2 I] and [L, I, H] with H = {}",
          describe(weights.up.dtype, weights.up.shape), describe(weights.down.dtype, down), hidden);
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
    check_expert_shapes(layer.experts[rank], hidden);
  }
  if (!layer.shared) return;
  check_expert_shapes(*layer.shared, hidden);
  require(layer.shared->up.rows() == 1, "shared experts must be joined into one wide expert");
}

template <class Real>
struct GateGradients {
  Matrix<Real> tokens;
  Matrix<Real> router;
};

/// One rank's weights, [tokens, top_k]. Adds its ids and its balance loss to `result`.
template <class Real>
Differentiable<Matrix<Real>, GateGradients<Real>> route(const MoeLayer& layer,
                                                        const Matrix<Real>& tokens,
                                                        MoeResult<Real>& result) {
  ConstView router = layer.router;
  router.shape.insert(router.shape.begin(), 1);
  auto logits = grouped_matmul(tokens, {{0, tokens.rows}}, router, DType::f32);
  const std::vector<Index> ids = choose_experts(layer.gate, logits.value);
  auto weights = gate_weights(layer.gate, logits.value, ids);
  weights.value = narrow(layer.arithmetic.weights, std::move(weights.value));
  auto loss = balance_loss(layer.gate, logits.value, ids);
  result.routing.ranks.push_back({ids, {weights.value.values.begin(), weights.value.values.end()}});
  result.balance_losses.push_back(loss.value);
  auto backward = [project = std::move(logits.backward), weigh = std::move(weights.backward),
                   balance = std::move(loss.backward),
                   share = static_cast<Real>(layer.balance_weight)](const Matrix<Real>& gradient) {
    MatmulGradients<Real> of = project(weigh(gradient) + balance(share));
    return GateGradients<Real>{std::move(of.rows), std::move(of.weights)};
  };
  return {std::move(weights.value), std::move(backward)};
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
                                                               const Matrices<Real>& weights) {
  Matrices<Real> rows = dispatch(plan, tokens);
  const Matrices<Real> row_weights = dispatch(plan, weights);
  std::vector<std::function<RoutedGradients<Real>(const Matrices<Real>&)>> through_ranks;
  for (Index rank = 0; rank < std::ssize(rows); ++rank) {
    auto own =
        routed_experts<Real>(local_plan(plan, rank, layer.experts[rank].up.rows()), {rows[rank]},
                             {row_weights[rank]}, {&layer.experts[rank], 1}, layer.arithmetic);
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
                              &RoutedGradients<Real>::up, &RoutedGradients<Real>::down}) {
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
MoeResult<Real> run_layer(const MoeLayer& layer, const Matrices<Real>& tokens) {
  check_shapes(layer, tokens);
  const DType dtype = layer.arithmetic.values;
  MoeResult<Real> result{{}, {layer.gate.top_k, {}}, {}};
  Matrices<Real> weights;
  std::vector<std::function<GateGradients<Real>(const Matrix<Real>&)>> through_gates;
  for (const Matrix<Real>& own : tokens) {
    auto routed = route(layer, own, result);
    weights.push_back(std::move(routed.value));
    through_gates.push_back(std::move(routed.backward));
  }
  auto routed = exchange(layer, make_plan(result.routing, layer.layout), tokens, weights);
  std::vector<std::function<ExpertGradients<Real>(const Matrix<Real>&)>> through_shared;
  for (std::size_t rank = 0; rank < tokens.size(); ++rank) {
    Matrix<Real>& sum = routed.value[rank];
    if (layer.shared) {
      auto shared = run_experts(tokens[rank], {{0, sum.rows}}, *layer.shared, layer.arithmetic);
      sum = sum + shared.value;
      through_shared.push_back(std::move(shared.backward));
    }
    result.output.value.push_back(narrow(dtype, std::move(sum)));
  }

  result.output.backward =
      [dtype, through_gates = std::move(through_gates), through_shared = std::move(through_shared),
       through_exchange = std::move(routed.backward)](const Matrices<Real>& gradient) {
        RoutedGradients<Real> of = through_exchange(gradient);
        MoeGradients<Real> all{{}, {}, std::move(of.up), std::move(of.down), {}, {}};
        for (std::size_t rank = 0; rank < gradient.size(); ++rank) {
          const GateGradients<Real> gate = through_gates[rank](of.weights[rank]);
          all.router = all.router + gate.router;
          Matrix<Real> sum = of.tokens[rank] + gate.tokens;
          if (!through_shared.empty()) {
            const ExpertGradients<Real> shared = through_shared[rank](gradient[rank]);
            all.shared_up = all.shared_up + shared.up;
            all.shared_down = all.shared_down + shared.down;
            sum = sum + shared.rows;
          }
          all.tokens.push_back(narrow(dtype, std::move(sum)));
        }
        return all;
      };
  return result;
}

template MoeResult<float> run_layer(const MoeLayer&, const Matrices<float>&);
template MoeResult<double> run_layer(const MoeLayer&, const Matrices<double>&);

}  // namespace tokenyard::reference
