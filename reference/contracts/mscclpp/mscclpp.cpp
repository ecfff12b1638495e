#include "reference/contracts/mscclpp/mscclpp.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/require.h"
#include "reference/arithmetic/bounded.h"
#include "reference/contracts/registry.h"
#include "reference/contracts/rows.h"
#include "reference/exchange/collectives.h"

namespace tokenyard::reference::mscclpp {
namespace {

using Start = Algorithm::Start;

struct NamedType {
  std::string_view name;
  DType dtype;
  DType stored;  ///< In a capture.
};

constexpr std::array<NamedType, 9> types = {{{"float16", DType::f16, DType::f16},
                                             {"bfloat16", DType::bf16, DType::bf16},
                                             {"float32", DType::f32, DType::f32},
                                             {"int32", DType::i32, DType::i32},
                                             {"uint32", DType::u32, DType::u32},
                                             {"uint8", DType::u8, DType::u8},
                                             {"float8_e4m3fn", DType::e4m3fn, DType::e4m3fn},
                                             {"float8_e4m3fnuz", DType::e4m3fnuz, DType::u8},
                                             {"float8_e4m3b15", DType::e4m3b15, DType::u8}}};

bool is_fp8(DType dtype) { return is_floating(dtype) && bits_of(dtype) == 8; }

/// Rounds twice: to FP16, and then with ties away from zero.
std::uint32_t encode_b15(float value) {
  const std::uint32_t half = encode(DType::f16, std::fabs(value));
  return (std::signbit(value) ? 0x80 : 0) | (std::min(half, 0x3F80U) + 0x40) >> 7;
}

/// AMD's conversion to e4m3fnuz is not known to clamp. Here it overflows to NaN.
std::uint32_t kernel_encode(DType format, float value) {
  if (format == DType::e4m3b15) return encode_b15(value);
  return encode(format, value, format == DType::e4m3fn ? Overflow::saturate : Overflow::non_finite);
}

/// The benchmark's own, in Python.
std::uint32_t checker_encode(DType format, float value) {
  if (format == DType::e4m3b15) return encode_b15(value);
  if (std::isnan(value)) return encode(format, largest(format)) - 1;
  const std::uint32_t code = encode(format, value, Overflow::saturate);
  return code == 0x80 ? 0 : code;
}

template <DType Format>
float to_fp8(float value) {
  // A sum's NaN is the positive one, whatever the host makes of it.
  return decode(Format, kernel_encode(Format, std::isnan(value) ? NAN : value));
}

/// What each addition in a type's own precision ends with. Clipping turns a NaN into the lowest
/// value.
auto own_rounding(DType dtype) -> float (*)(float) {
  switch (dtype) {
    case DType::f16:
      return [](float sum) {
        return std::fmin(std::fmax(round_to(DType::f16, sum), -65504.0F), 65504.0F);
      };
    case DType::bf16:
      return [](float sum) { return std::isnan(sum) ? -INFINITY : round_to(DType::bf16, sum); };
    case DType::e4m3fn:
      return to_fp8<DType::e4m3fn>;
    case DType::e4m3fnuz:
      return to_fp8<DType::e4m3fnuz>;
    case DType::e4m3b15:
      return to_fp8<DType::e4m3b15>;
    default:
      return nullptr;
  }
}

Reduction reduction_of(DType dtype, DType accumulator) {
  return [=](std::vector<Sum::Term> terms) {
    Sum sum{accumulator, Sum::Step::narrow_add, Sum::Start::first_term, std::move(terms)};
    if (accumulator != dtype) {
      return Sum{
          dtype, Sum::Step::add, Sum::Start::first_term, {{std::move(sum)}}, own_rounding(dtype)};
    }
    sum.narrow = dtype != DType::e4m3fn ? own_rounding(dtype) : [](float value) {
      return to_fp8<DType::e4m3fn>(round_to(DType::f16, value));
    };
    return sum;
  };
}

Reduction in_order(std::vector<Index> order) {
  return [order = std::move(order)](const std::vector<Sum::Term>& terms) {
    Sum sum;
    sum.terms.reserve(order.size());
    for (const Index place : order) sum.terms.push_back(terms[place]);
    return sum;
  };
}

struct Collective {
  Algorithm algorithm;
  Launch launch;
  Views inputs;  ///< In their true type.
  std::vector<View> outputs = {};
};

/// Reads the call, and adds the output `y`.
Collective begin(Call& call, bool gathers) {
  const Algorithm algorithm = find_named(algorithms(), call.text("algorithm"), "algorithm");
  require(gathers == (algorithm.start == Start::none), "{} is another collective's",
          algorithm.name);
  require(call.ranks() >= 2, "a collective needs at least 2 ranks");
  const NamedType type = find_named(types, call.text("dtype"), "dtype");
  Views inputs = call.inputs(
      "x", type.stored == type.dtype ? DTypes{type.dtype} : DTypes{type.stored, type.dtype}, {"n"});
  const Index size = call.size("n");
  call.inputs("x", {}, {size});
  const DType stored = inputs[0].dtype;
  Collective made{
      algorithm,
      {std::string(algorithm.name), call.ranks(), std::ssize(inputs[0].bytes()), type.dtype,
       call.integer("nblocks", 0, max_width, 0), call.integer("nthreads", 0, max_width, 0)},
      std::move(inputs)};
  warn_of_limits(call, requirements(made.launch));
  algorithm.prepare(made.launch).enforce();
  made.outputs = call.outputs("y", stored, {gathers ? call.ranks() * size : size});
  call.amend("y", [&](Expected& y, Index rank) {
    y.holds = made.inputs[rank].dtype = made.outputs[rank].dtype = type.dtype;
    if (!algorithm.covers(made.launch)) y.leave_rows_open(0, y.tensor.shape()[0]);
  });
  return made;
}

Index slice_bytes(const Algorithm& algorithm, const Launch& launch) {
  if (algorithm.start == Start::each_rank) return 0;
  if (algorithm.start == Start::pipeline) return 32 * launch.blocks * launch.threads;
  const Index share = divide_up(launch.bytes, launch.ranks);
  return round_up(share, algorithm.start == Start::aligned_slices ? 16 : bits_of(launch.dtype) / 8);
}

/// The switch may also truncate, so each addition is allowed a whole unit in the last place.
std::vector<Range> switch_bounds(const Views& inputs) {
  const DType dtype = inputs[0].dtype;
  const double tiny = dtype == DType::f32 ? 0x1p-126 : decode(dtype, 1);
  double growth = 1;
  for (std::size_t rank = 0; rank < inputs.size(); ++rank) growth *= 1 + 2 * unit_roundoff(dtype);
  std::vector<Range> bounds;
  for (const Totals& column : totals_of(inputs, inputs[0].size())) {
    const double error =
        (growth - 1) * column.magnitudes + static_cast<double>(inputs.size()) * tiny;
    bounds.push_back(column.magnitudes <= largest(dtype) ? around(column.sum, error) : Range{});
  }
  return bounds;
}

/// One rank asks the switch and copies the result to all, so the ranks must agree with the first
/// one that was seen.
void bound_switch_sums(Call& call, const Views& inputs) {
  std::vector<Range> bounds = switch_bounds(inputs);
  call.amend("y", [&](Expected& y, Index rank) {
    y.bounds = bounds;
    const std::optional<ConstView> seen = call.seen(rank, "y", y.tensor.dtype(), y.tensor.shape());
    if (!seen) return;
    const std::vector<float> values = load(*seen);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (bounds[i].is_bounded() && bounds[i].holds(values[i])) bounds[i] = {values[i], values[i]};
    }
  });
}

void allreduce(Call& call) {
  const Collective made = begin(call, false);
  const DType dtype = made.launch.dtype;
  const Start start = made.algorithm.start;
  DType accumulator =
      find_named(types, call.text("accum_dtype", call.text("dtype")), "accum_dtype").dtype;
  require(!is_fp8(dtype) || accumulator == dtype || accumulator == DType::f16 ||
              accumulator == DType::f32,
          "an 8-bit float accumulates in itself, in float16 or in float32");
  if (!is_fp8(dtype) || start == Start::pipeline) accumulator = dtype;
  const Reduction reduction = start == Start::in_switch
                                  ? in_order(call.any_order(call.ranks(), 0, 0))
                                  : reduction_of(dtype, accumulator);
  const ReductionOrder order{slice_bytes(made.algorithm, made.launch) * 8 / bits_of(dtype),
                             made.algorithm.ring};
  reference::allreduce(made.inputs, order, reduction, made.outputs);
  if (start == Start::in_switch && is_floating(dtype)) bound_switch_sums(call, made.inputs);
  call.amend("y", [&](Expected& y, Index rank) {
    y.any_nan = dtype == DType::f32;
    for (Index i = 0; dtype == DType::e4m3fnuz && i < made.outputs[rank].size(); ++i) {
      if (code_at(made.outputs[rank], i) == 0x80) y.unspecified.push_back({i, 1});
    }
  });
}

void allgather(Call& call) {
  const Collective made = begin(call, true);
  reference::allgather(made.inputs, made.outputs);
}

DType read_format(Call& call) {
  const std::string name = call.choice("format", {"e4m3fn", "e4m3fnuz", "e4m3b15"});
  return find_named(types, "float8_" + name, "format").dtype;
}

void fp8_encode(Call& call) {
  const DType format = read_format(call);
  const bool by_kernel = call.choice("encoder", {"kernel", "checker"}) == "kernel";
  const std::vector<float> values = load(call.input("x", {DType::f32}, {"n"}));
  const auto codes = call.outputs("codes", DType::u8, {"n"})[0].as<std::uint8_t>();
  Expected& expected = call.expected(0, "codes");
  expected.holds = format;
  for (Index i = 0; i < std::ssize(values); ++i) {
    codes[i] = (by_kernel ? kernel_encode : checker_encode)(format, values[i]);
    if (format == DType::e4m3fnuz && codes[i] == 0x80 && !std::isnan(values[i])) {
      expected.unspecified.push_back({i, 1});
    }
  }
}

void fp8_decode(Call& call) {
  ConstView codes = call.input("codes", {DType::u8}, {"n"});
  codes.dtype = read_format(call);
  call.output(0, "x", {float_tensor(DType::f32, codes.shape, load(codes)), true});
}

}  // namespace

Contract contract() {
  return {{{"mscclpp.allreduce", allreduce},
           {"mscclpp.allgather", allgather},
           {"mscclpp.fp8_encode", fp8_encode, Operation::Scope::no_rank},
           {"mscclpp.fp8_decode", fp8_decode, Operation::Scope::no_rank}}};
}

}  // namespace tokenyard::reference::mscclpp
