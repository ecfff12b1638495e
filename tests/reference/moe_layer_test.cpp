#include "reference/experts/moe_layer.h"

#include <cmath>
#include <numeric>

#include "core/random.h"
#include "reference/routing/capacity.h"
#include "tests/support/captures.h"

namespace tokenyard::test::moe_layer_test {
namespace {

using Doubles = std::vector<double>;
using Score = Gate::Score;

constexpr Index experts = 12;
constexpr Index hidden = 6;
constexpr Index width = 4;
constexpr Index tokens = 13;

Doubles drawn(Index count, Index seed, float deviation = 0.6F) {
  return load<double>(noise(DType::f32, {count}, seed, deviation).view());
}

ConstView view_of(const Doubles& values, Shape shape) {
  return {std::as_bytes(std::span(values)).data(), DType::f64, std::move(shape)};
}

/// The expert after the routed ones is the shared one.
struct Model {
  Gate gate;
  float limit = INFINITY;
  Doubles x = drawn(tokens * hidden, 1, 1);
  Doubles router = drawn(hidden * experts, 2);
  Doubles up = drawn((experts + 1) * hidden * 2 * width, 3);
  Doubles down = drawn((experts + 1) * width * hidden, 4);
};

std::vector<Model> models() {
  const Floats bias = load(noise(DType::f32, {experts}, 5, 0.2F).view());
  return {{{.top_k = 1}},
          {{.top_k = 3, .renormalize = true}, 0.9F},
          {{.top_k = 2, .score = Score::softmax_of_chosen}},
          {{.top_k = 3, .scale = 16, .groups = 3, .top_groups = 2, .dropped_key_is_zero = true}},
          {{.top_k = 4,
            .score = Score::sigmoid,
            .renormalize = true,
            .scale = 2.5,
            .bias = bias,
            .groups = 4,
            .top_groups = 2,
            .group_keys = 2}}};
}

// A plain MoE, token by token, which shares no code with the layer.

Doubles times(const Doubles& row, const double* matrix, Index columns) {
  Doubles product(columns);
  for (Index i = 0; i < std::ssize(row) * columns; ++i)
    product[i % columns] += row[i / columns] * matrix[i];
  return product;
}

/// Takes the `count` largest out of `keys`.
std::vector<Index> take_best(Doubles& keys, Index count) {
  std::vector<Index> best;
  while (std::ssize(best) < count) {
    best.push_back(std::ranges::max_element(keys) - keys.begin());
    keys[best.back()] = -INFINITY;
  }
  return best;
}

/// One for each expert, and 0 for those that are not chosen.
Doubles plain_weights(const Gate& gate, Doubles scores) {
  for (double& score : scores)
    score = gate.score == Score::sigmoid ? 1 / (1 + std::exp(-score)) : std::exp(score);
  const double all = gate.score == Score::sigmoid ? 1 : std::reduce(scores.begin(), scores.end());
  Doubles keys = scores;
  for (std::size_t i = 0; i < gate.bias.size(); ++i) keys[i] += gate.bias[i];
  const Index size = experts / gate.groups;
  Doubles groups(gate.groups);
  for (Index group = 0; group < gate.groups; ++group) {
    Doubles own(keys.begin() + group * size, keys.begin() + (group + 1) * size);
    for (const Index best : take_best(own, gate.group_keys))
      groups[group] += keys[group * size + best];
  }
  take_best(groups, gate.top_groups);
  for (Index i = 0; i < experts; ++i) keys[i] = std::isinf(groups[i / size]) ? keys[i] : -INFINITY;
  Doubles weights(experts);
  for (const Index id : take_best(keys, gate.top_k)) weights[id] = scores[id];
  const bool over_chosen = gate.renormalize || gate.score == Score::softmax_of_chosen;
  const double divisor = over_chosen ? std::reduce(weights.begin(), weights.end()) : all;
  for (double& weight : weights) weight *= gate.scale / divisor;
  return weights;
}

Doubles plain_moe(const Model& model) {
  Doubles output(tokens * hidden);
  for (Index token = 0; token < tokens; ++token) {
    const Doubles x(model.x.begin() + token * hidden, model.x.begin() + (token + 1) * hidden);
    Doubles weights = plain_weights(model.gate, times(x, model.router.data(), experts));
    weights.push_back(1);
    for (Index expert = 0; expert <= experts; ++expert) {
      const Doubles wide = times(x, &model.up[expert * hidden * 2 * width], 2 * width);
      Doubles active(width);
      for (Index i = 0; i < width; ++i) {
        const double gate = std::min<double>(wide[i], model.limit);
        active[i] = gate / (1 + std::exp(-gate)) *
                    std::clamp<double>(wide[width + i], -model.limit, model.limit);
      }
      const Doubles y = times(active, &model.down[expert * width * hidden], hidden);
      for (Index i = 0; i < hidden; ++i) output[token * hidden + i] += weights[expert] * y[i];
    }
  }
  return output;
}

/// Every kind that a contract has.
std::vector<Layout> layouts(Index ranks) {
  const Index local = experts / ranks;
  const Layout flat = by_rank(ranks, local);
  Layout shuffled = by_expert(flat, local);
  shuffled.order_key = [](const Slot& slot, const Target&) {
    return Random(1, Purpose::rows, slot.rank, slot.token).below(99);
  };
  return {flat,
          by_sender(flat, 2),
          with_room(by_sender(flat, ranks), tokens),
          by_expert(flat, local, 4),
          with_room(by_expert(flat, local), tokens),
          shuffled};
}

/// Uneven batches, some of them empty.
template <class Real>
Matrices<Real> dealt(const Doubles& rows, Index ranks) {
  const Matrix<Real> all = load_matrix<Real>(view_of(rows, {tokens, hidden}));
  const auto start = [&](Index rank) { return tokens * rank * rank / (ranks * ranks); };
  Matrices<Real> batches;
  for (Index rank = 0; rank < ranks; ++rank)
    batches.push_back(all.slice(start(rank), start(rank + 1) - start(rank)));
  return batches;
}

MoeLayer layer_of(const Model& model, Index ranks, Layout layout) {
  const ConstView up = view_of(model.up, {experts + 1, hidden, 2 * width});
  const ConstView down = view_of(model.down, {experts + 1, width, hidden});
  MoeLayer layer{view_of(model.router, {hidden, experts}),
                 model.gate,
                 std::move(layout),
                 {},
                 ExpertWeights{up.slice(experts, 1), down.slice(experts, 1)},
                 {.activation = {model.limit}}};
  const Index local = experts / ranks;
  for (Index rank = 0; rank < ranks; ++rank)
    layer.experts.push_back({up.slice(rank * local, local), down.slice(rank * local, local)});
  return layer;
}

template <class Real>
Doubles joined(Matrices<Real> parts, Matrix<Real> last = {}) {
  parts.push_back(std::move(last));
  Doubles all;
  for (const Matrix<Real>& part : parts)
    all.insert(all.end(), part.values.begin(), part.values.end());
  return all;
}

/// As a share of the largest right value.
double worst_error(const Doubles& got, const Doubles& right) {
  REQUIRE(got.size() == right.size());
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    REQUIRE(std::isfinite(got[i]));
    error = std::max(error, std::fabs(got[i] - right[i]));
    size = std::max(size, std::fabs(right[i]));
  }
  return error / size;
}

/// Central differences of `loss`, which reads `values`.
Doubles differences(Doubles& values, const std::function<double()>& loss) {
  constexpr double step = 1e-6;
  Doubles slopes;
  for (double& value : values) {
    const double start = std::exchange(value, value + step);
    const double above = loss();
    value = start - step;
    slopes.push_back((above - loss()) / (2 * step));
    value = start;
  }
  return slopes;
}

double dot(const Doubles& a, const Doubles& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <class Real>
void check_layer(const Model& model, const Doubles& pull, const std::vector<Doubles>& slopes,
                 double output_error, double slope_error) {
  for (const Index ranks : {1, 2, 3, 4, 6, 12}) {
    CAPTURE(ranks);
    for (const Layout& layout : layouts(ranks)) {
      const auto output =
          run_layer(layer_of(model, ranks, layout), dealt<Real>(model.x, ranks)).output;
      CHECK(worst_error(joined(output.value), plain_moe(model)) < output_error);
      const MoeGradients<Real> of = output.backward(dealt<Real>(pull, ranks));
      CHECK(worst_error(joined(of.tokens), slopes[0]) < slope_error);
      CHECK(worst_error(joined({}, of.router), slopes[1]) < slope_error);
      CHECK(worst_error(joined(of.up, of.shared_up), slopes[2]) < slope_error);
      CHECK(worst_error(joined(of.down, of.shared_down), slopes[3]) < slope_error);
    }
  }
}

TEST_CASE(
    "on any ranks and layout, the layer is a plain MoE and its gradients are that one's finite "
    "differences") {
  const Doubles pull = drawn(tokens * hidden, 9);
  for (Model& model : models()) {
    std::vector<Doubles> slopes;
    for (Doubles* part : {&model.x, &model.router, &model.up, &model.down}) {
      slopes.push_back(differences(*part, [&] { return dot(plain_moe(model), pull); }));
    }
    check_layer<double>(model, pull, slopes, 1e-14, 1e-7);
    check_layer<float>(model, pull, slopes, 1e-5, 1e-5);
  }
}

TEST_CASE("in BF16 the layer's results are BF16, and close") {
  const Model model = models()[1];
  MoeLayer layer = layer_of(model, 3, by_rank(3, 4));
  layer.arithmetic.values = DType::bf16;
  const Doubles output = joined(run_layer(layer, dealt<float>(model.x, 3)).output.value);
  CHECK(worst_error(output, plain_moe(model)) < 0x1p-5);
  CHECK(std::ranges::all_of(output, [](double value) {
    return round_to(DType::bf16, static_cast<float>(value)) == value;
  }));
}

TEST_CASE("the balance losses reach the router and the tokens") {
  for (Model& model : models()) {
    MoeLayer layer = layer_of(model, 3, by_rank(3, 4));
    layer.balance_weight = 0.3;
    const auto loss = [&] {
      const Doubles losses = run_layer(layer, dealt<double>(model.x, 3)).balance_losses;
      return layer.balance_weight * std::reduce(losses.begin(), losses.end());
    };
    const auto of = run_layer(layer, dealt<double>(model.x, 3))
                        .output.backward(dealt<double>(Doubles(tokens * hidden), 3));
    CHECK(worst_error(of.router.values, differences(model.router, loss)) < 1e-7);
    CHECK(worst_error(joined(of.tokens), differences(model.x, loss)) < 1e-7);
  }
}

TEST_CASE(
    "the balance loss is 1 for even loads, and E times the probability of a lone busy expert") {
  const Matrix<double> logits{2, 2, {std::log(3.0), 0, std::log(3.0), 0}};
  CHECK(balance_loss({}, logits, {0, 1}).value == near(1));
  CHECK(balance_loss({}, logits, {0, 0}).value == near(2 * 0.75));
  CHECK(balance_loss({.score = Score::sigmoid}, logits, {0, 0}).value == near(2 * 0.75 / 1.25));
  CHECK(balance_loss({}, Matrix<double>{0, 2}, {}).value == 0);
}

TEST_CASE("the bias update moves toward the mean load, and evens out a skewed gate") {
  Floats bias = {0, 0, 0};
  update_bias(bias, std::vector<Index>{1, 4, 7}, 0.5F);
  CHECK(bias == Floats{0.5F, 0, -0.5F});

  Matrix<float> logits = load_matrix<float>(noise(DType::f32, {400, 8}, 1).view());
  for (Index token = 0; token < logits.rows; ++token) logits(token, 0) += 2;
  Gate gate{.top_k = 2, .score = Score::sigmoid, .bias = Floats(8)};
  const auto loads = [&] { return histogram(choose_experts(gate, logits), 8); };
  CHECK(std::ranges::max(loads()) > 300);
  for (int step = 0; step < 300; ++step) update_bias(gate.bias, loads(), 0.001F);
  CHECK(std::ranges::max(loads()) < 110);
}

TEST_CASE("a dropped slot has no weight, and passes no gradient") {
  const Matrix<float> probabilities{3, 2, {0.6F, 0.4F, 0.3F, 0.7F, 0.9F, 0.1F}};
  const auto weights = pick(probabilities, queue_tokens(probabilities, 2, 2, false).kept_ids, 2);
  CHECK(weights.backward({3, 2, {1, 2, 3, 4, 5, 6}}).values == Floats{1, 2, 0, 3, 5, 0});
}

TEST_CASE("a layer whose parts do not fit is refused") {
  const Model model = models()[0];
  MoeLayer layer = layer_of(model, 2, by_rank(2, 6));
  CHECK(error_of([&] { run_layer(layer, dealt<float>(model.x, 3)); }) ==
        "3 ranks have tokens, and 2 have experts");
  layer.experts[1].down.shape[1] = 3;
  CHECK(text(error_of([&] { run_layer(layer, dealt<float>(model.x, 2)); })) ==
        has("are not [L, H, 2 I] and [L, I, H]"));
}

}  // namespace
}  // namespace tokenyard::test::moe_layer_test
