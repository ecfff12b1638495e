project(
  'tokenyard',
  'cpp',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

# Contraction into FMA would make the reference's bits depend on the compiler and the CPU.
add_project_arguments('-ffp-contract=off', language: 'cpp')

root = include_directories('.')
libraries = [dependency('boost'), dependency('fmt')]

sources = files(
  'core/error.cpp',
  'core/number.cpp',
  'core/portable_math.cpp',
  'core/random.cpp',
  'core/units.cpp',
  'core/view.cpp',
  'reference/contracts/contract.cpp',
  'reference/contracts/deepep_limits.cpp',
  'reference/contracts/nccl_ep.cpp',
  'reference/exchange/exchange.cpp',
  'reference/exchange/plan.cpp',
  'reference/exchange/sum.cpp',
  'reference/exchange/traffic.cpp',
  'reference/routing/draw.cpp',
  'sim/compute/experts.cpp',
  'sim/engine/constants.cpp',
  'sim/engine/loads.cpp',
  'sim/engine/max_min.cpp',
  'sim/engine/timeline.cpp',
  'sim/fabric/fabric.cpp',
  'sim/fabric/graph.cpp',
  'sim/layer.cpp',
  'sim/protocols/alltoall.cpp',
  'sim/protocols/deepep_low_latency.cpp',
  'sim/protocols/deepep_normal.cpp',
  'sim/protocols/flows.cpp',
  'sim/protocols/protocol.cpp',
)

static_library('tokenyard', sources, include_directories: root, dependencies: libraries)
