#include "reference/exchange/matrix_exchange.h"

#include "reference/exchange/exchange.h"

namespace tokenyard::reference {
namespace {

/// A Bounded travels as three doubles.
template <class Byte, class All>
std::vector<BasicView<Byte>> views_into(All& matrices) {
  std::vector<BasicView<Byte>> views;
  views.reserve(matrices.size());
  for (auto& matrix : matrices) {
    const Index size = sizeof(matrix.values[0]);
    const DType dtype = size == sizeof(float) ? DType::f32 : DType::f64;
    views.push_back({reinterpret_cast<Byte*>(matrix.values.data()),
                     dtype,
                     {matrix.rows, matrix.columns * size * 8 / bits_of(dtype)}});
  }
  return views;
}

void bound_sums(const Plan& plan, const Matrices<Bounded>& received, Matrices<Bounded>& tokens,
                std::optional<DType> each_step) {
  const std::vector<ConstView> views = views_into<const std::byte>(received);
  for (Index rank = 0; rank < std::ssize(tokens); ++rank) {
    for (Index token = 0; token < tokens[rank].rows; ++token) {
      const std::vector<Contribution> rows = contributions(plan, views, rank, token);
      std::vector<Bounded> terms(rows.size());
      for (Index column = 0; column < tokens[rank].columns; ++column) {
        std::ranges::transform(rows, terms.begin(), [&](const Contribution& row) {
          return received[row.place.rank](row.place.row, column);
        });
        tokens[rank](token, column) = total<Bounded>(terms, each_step);
      }
    }
  }
}

}  // namespace

template <class T>
Matrices<T> dispatch(const Plan& plan, const Matrices<T>& tokens) {
  Matrices<T> received;
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    received.push_back({plan.received_rows(rank), tokens.at(0).columns});
  }
  dispatch(plan, views_into<const std::byte>(tokens), views_into<std::byte>(received));
  return received;
}

template <class T>
Matrices<T> combine(const Plan& plan, const Matrices<T>& received, DType dtype,
                    bool may_be_atomic) {
  Matrices<T> tokens;
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    tokens.push_back({plan.tokens(rank), received.at(0).columns});
  }
  if constexpr (std::is_same_v<T, Bounded>) {
    bound_sums(plan, received, tokens, may_be_atomic ? std::optional(dtype) : std::nullopt);
  } else {
    combine(plan, in_slot_order(DType::f32), views_into<const std::byte>(received),
            views_into<std::byte>(tokens));
  }
  for (Matrix<T>& sums : tokens) sums = narrow(dtype, std::move(sums));
  return tokens;
}

template Matrices<float> dispatch(const Plan&, const Matrices<float>&);
template Matrices<double> dispatch(const Plan&, const Matrices<double>&);
template Matrices<Bounded> dispatch(const Plan&, const Matrices<Bounded>&);
template Matrices<float> combine(const Plan&, const Matrices<float>&, DType, bool);
template Matrices<double> combine(const Plan&, const Matrices<double>&, DType, bool);
template Matrices<Bounded> combine(const Plan&, const Matrices<Bounded>&, DType, bool);

}  // namespace tokenyard::reference
