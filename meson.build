project(
  'tokenyard',
  'cpp',
  version: '0.1.0',
  meson_version: '>=0.64',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

# Contraction into FMA would make the reference's bits depend on the compiler and the CPU.
add_project_arguments('-ffp-contract=off', language: 'cpp')
add_project_arguments('-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX', language: 'cpp')

root = include_directories('.', 'include')
mpi = dependency('mpi', language: 'cpp', required: get_option('mpi'), include_type: 'system')
libraries = [
  dependency('boost'),
  dependency('eigen3', include_type: 'system'),
  dependency('fmt'),
  dependency('libhwy', include_type: 'system'),
  dependency('nlohmann_json'),
  dependency('pugixml'),
  dependency('tbb'),
  dependency('dl'),
  dependency('yaml-cpp'),
  mpi,
]

sources = files(
  'app/calibrate.cpp',
  'app/check.cpp',
  'app/cost.cpp',
  'app/files.cpp',
  'app/plan.cpp',
  'app/processes.cpp',
  'app/progress.cpp',
  'app/remote.cpp',
  'app/report.cpp',
  'app/route.cpp',
  'app/shelf.cpp',
  'app/simulate.cpp',
  'app/tune.cpp',
  'app/verify.cpp',
  'backends/group.cpp',
  'backends/mpi/board.cpp',
  'backends/mpi/launch.cpp',
  'backends/mpi/mpi_backend.cpp',
  mpi.found() ? 'backends/mpi/world.cpp' : 'backends/mpi/world_absent.cpp',
  'backends/plugin.cpp',
  'core/error.cpp',
  'core/memory.cpp',
  'core/number.cpp',
  'core/parallel.cpp',
  'core/portable_math.cpp',
  'core/random.cpp',
  'core/tensor.cpp',
  'core/units.cpp',
  'core/view.cpp',
  'io/accuracy_report.cpp',
  'io/calibration_file.cpp',
  'io/capture_file.cpp',
  'io/check_report.cpp',
  'io/csv.cpp',
  'io/document.cpp',
  'io/fields.cpp',
  'io/health_report.cpp',
  'io/inputs/config_attention.cpp',
  'io/inputs/config_keys.cpp',
  'io/inputs/deepep_log.cpp',
  'io/inputs/deepep_rows.cpp',
  'io/inputs/facts.cpp',
  'io/inputs/file_kind.cpp',
  'io/inputs/gpu_matrix.cpp',
  'io/inputs/import.cpp',
  'io/inputs/lines.cpp',
  'io/inputs/loads_file.cpp',
  'io/inputs/logits_file.cpp',
  'io/inputs/model_config.cpp',
  'io/inputs/nccl_log.cpp',
  'io/inputs/nccl_rows.cpp',
  'io/inputs/nccl_xml.cpp',
  'io/inputs/slurm.cpp',
  'io/inspection.cpp',
  'io/json.cpp',
  'io/measurement_reader.cpp',
  'io/model_reader.cpp',
  'io/output.cpp',
  'io/page/page.cpp',
  'io/planning/comparison.cpp',
  'io/planning/figures.cpp',
  'io/planning/findings.cpp',
  'io/planning/plan_report.cpp',
  'io/planning/search.cpp',
  'io/planning/tables.cpp',
  'io/report_parts.cpp',
  'io/route_report.cpp',
  'io/routing_reader.cpp',
  'io/safetensors.cpp',
  'io/scenario_reader.cpp',
  'io/schema.cpp',
  'io/scheme_reader.cpp',
  'io/simulation_report.cpp',
  'io/source.cpp',
  'io/step_report.cpp',
  'io/topology_reader.cpp',
  'io/trace.cpp',
  'io/tuned_config.cpp',
  'io/verify_json.cpp',
  'io/verify_report.cpp',
  'oracle/compare.cpp',
  'oracle/diagnose.cpp',
  'oracle/explain_sum.cpp',
  'oracle/recipes.cpp',
  'oracle/runner.cpp',
  'oracle/shrink.cpp',
  'oracle/trip.cpp',
  'oracle/values.cpp',
  'oracle/variants/computing.cpp',
  'oracle/variants/exchanges.cpp',
  'reference/arithmetic/ball.cpp',
  'reference/arithmetic/fast_fp8.cpp',
  'reference/arithmetic/multiply.cpp',
  'reference/arithmetic/quantize.cpp',
  'reference/collectives/collectives.cpp',
  'reference/contracts/call.cpp',
  'reference/contracts/contract.cpp',
  'reference/contracts/deepep/deepep.cpp',
  'reference/contracts/deepep/fp8.cpp',
  'reference/contracts/deepep/low_latency.cpp',
  'reference/contracts/deepep/needs.cpp',
  'reference/contracts/deepep/normal.cpp',
  'reference/contracts/deepep/v2.cpp',
  'reference/contracts/flashinfer/comm.cpp',
  'reference/contracts/flashinfer/flashinfer.cpp',
  'reference/contracts/flashinfer/prepare.cpp',
  'reference/contracts/low_latency.cpp',
  'reference/contracts/mega_moe/expert.cpp',
  'reference/contracts/mega_moe/formats.cpp',
  'reference/contracts/mega_moe/forward.cpp',
  'reference/contracts/mega_moe/mega_moe.cpp',
  'reference/contracts/mindspeed/layer.cpp',
  'reference/contracts/mindspeed/mindspeed.cpp',
  'reference/contracts/mindspeed/permute.cpp',
  'reference/contracts/mscclpp/algorithms.cpp',
  'reference/contracts/mscclpp/mscclpp.cpp',
  'reference/contracts/mscclpp/tuning.cpp',
  'reference/contracts/nccl_ep/high_throughput.cpp',
  'reference/contracts/nccl_ep/low_latency.cpp',
  'reference/contracts/nccl_ep/nccl_ep.cpp',
  'reference/contracts/needs.cpp',
  'reference/contracts/routing/capacity.cpp',
  'reference/contracts/routing/eplb.cpp',
  'reference/contracts/routing/gates.cpp',
  'reference/contracts/routing/routing.cpp',
  'reference/contracts/rows.cpp',
  'reference/exchange/exchange.cpp',
  'reference/exchange/fast_rows.cpp',
  'reference/exchange/layout.cpp',
  'reference/exchange/matrix_exchange.cpp',
  'reference/exchange/plan.cpp',
  'reference/exchange/row_order.cpp',
  'reference/exchange/sum.cpp',
  'reference/exchange/traffic.cpp',
  'reference/experts/experts.cpp',
  'reference/experts/routed.cpp',
  'reference/moe_layer.cpp',
  'reference/routing/capacity.cpp',
  'reference/routing/draw.cpp',
  'reference/routing/eplb.cpp',
  'reference/routing/gate.cpp',
  'reference/routing/near_ties.cpp',
  'reference/routing/recorded.cpp',
  'reference/routing/scores.cpp',
  'sim/calibration/calibration.cpp',
  'sim/calibration/cross_validation.cpp',
  'sim/calibration/fit.cpp',
  'sim/calibration/health.cpp',
  'sim/calibration/measurement.cpp',
  'sim/circumstances.cpp',
  'sim/collectives/collective.cpp',
  'sim/collectives/custom_allreduce.cpp',
  'sim/collectives/mscclpp.cpp',
  'sim/collectives/nccl.cpp',
  'sim/collectives/nccl_choice.cpp',
  'sim/collectives/patterns.cpp',
  'sim/collectives/tune.cpp',
  'sim/compute/experts.cpp',
  'sim/compute/roofline.cpp',
  'sim/detail.cpp',
  'sim/doubts.cpp',
  'sim/draws.cpp',
  'sim/engine/filling.cpp',
  'sim/engine/loads.cpp',
  'sim/engine/max_min.cpp',
  'sim/engine/router.cpp',
  'sim/engine/timeline.cpp',
  'sim/fabric/constants.cpp',
  'sim/fabric/fabric.cpp',
  'sim/fabric/faults.cpp',
  'sim/fabric/graph.cpp',
  'sim/fabric/topology.cpp',
  'sim/gated.cpp',
  'sim/gates/by_experts.cpp',
  'sim/gates/by_score.cpp',
  'sim/gates/scheme.cpp',
  'sim/gates/up_to_capacity.cpp',
  'sim/groups.cpp',
  'sim/layer.cpp',
  'sim/placement.cpp',
  'sim/planning/mishaps.cpp',
  'sim/planning/ranking.cpp',
  'sim/planning/work.cpp',
  'sim/protocols/collective.cpp',
  'sim/protocols/direct.cpp',
  'sim/protocols/flows.cpp',
  'sim/protocols/mega_moe.cpp',
  'sim/protocols/mindspeed.cpp',
  'sim/protocols/mnnvl.cpp',
  'sim/protocols/protocol.cpp',
  'sim/protocols/relay.cpp',
  'sim/scenario.cpp',
  'sim/simulation.cpp',
  'sim/step/memory.cpp',
  'sim/step/nearest.cpp',
  'sim/step/overlap.cpp',
  'sim/step/start.cpp',
  'sim/step/step.cpp',
  'sim/tryout.cpp',
  'sim/upgrades.cpp',
)

# nvcc is called directly and the runtime is linked statically, so that the program starts on a
# machine without CUDA. Meson's own support would link the shared runtime.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cpp = meson.get_compiler('cpp')
cuda_headers = []
has_cuda = false
if nvcc.found()
  toolkit = run_command('realpath', nvcc.full_path(), check: true).stdout().strip() / '..' / '..'
  toolkit = run_command('realpath', '-m', toolkit, check: true).stdout().strip()
  cuda_headers = ['-isystem', toolkit / 'include', '-isystem', toolkit / 'include' / 'cccl']
  has_cuda = cpp.has_header('nccl.h', args: cuda_headers, required: get_option('cuda'))
endif
if has_cuda
  nvcc_arguments = ['-std=c++20', '-O2', '--extended-lambda', '--fmad=false', '-Xcompiler=-fPIC,-ffp-contract=off']
  # 554 objects to a conversion that its constraint already rules out.
  nvcc_arguments += ['--diag-suppress=554', '-I', meson.project_source_root()]
  if get_option('werror')
    nvcc_arguments += '--Werror=all-warnings'
  endif
  foreach architecture : get_option('gpu_architectures')
    nvcc_arguments += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(architecture)
  endforeach
  sources += custom_target(
    input: 'backends/cuda/cuda.cu',
    output: 'cuda.o',
    depfile: 'cuda.d',
    command: [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
  sources += files('backends/cuda/cuda_host.cpp', 'backends/cuda/gpu.cpp')
  libraries += cpp.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'])
  libraries += declare_dependency(compile_args: cuda_headers, dependencies: dependency('threads'))
else
  sources += files('backends/cuda/cuda_absent.cpp')
endif

presets = {
  'io/page': ['layer.js', 'page.css', 'page.html', 'page.js', 'parts.js', 'plan.js', 'route.js'],
  'scenarios': [
    'cheapest-decode', 'decode-step', 'deepseek-v3-decode', 'deepseek-v3-prefill', 'degraded-link',
    'kimi-k2-replicas', 'prefill-step', 'qwen3-h200-or-gb200', 'routing-study', 'training-step',
  ],
  'scenarios/models': ['deepseek-v3', 'gpt-oss-120b', 'kimi-k2', 'mixtral-8x7b', 'qwen3-235b-a22b'],
  'topologies': [
    'a100', 'a100-efa', 'a100-ib', 'a100-roce', 'ascend-910c', 'b200', 'b200-efa', 'b200-ib',
    'b200-roce', 'b300', 'b300-efa', 'b300-ib', 'b300-roce', 'gb200', 'gb200-efa', 'gb200-nvl72',
    'gb200-roce', 'gb300', 'gb300-nvl72', 'gb300-roce', 'h100', 'h100-efa', 'h100-ib',
    'h100-roce', 'h200', 'h200-efa', 'h200-ib', 'h200-roce', 'h800', 'h800-ib', 'h800-roce',
  ],
  'topologies/common': ['calibration', 'defaults'],
}
entries = ''
foreach folder, names : presets
  foreach name : names
    text = import('fs').read(folder / name + (folder == 'io/page' ? '' : '.yaml'))
    entries += '\n{"@0@", "@1@", R"yaml('.format(folder, name) + text + ')yaml"},'
  endforeach
endforeach
sources += configure_file(
  input: 'io/presets.cpp.in',
  output: 'presets.cpp',
  configuration: {'ENTRIES': entries},
)

tokenyard = declare_dependency(
  link_with: static_library('tokenyard', sources, include_directories: root, dependencies: libraries),
  include_directories: root,
  dependencies: libraries,
)

version_argument = '-DTOKENYARD_VERSION="@0@"'.format(meson.project_version())
commands = static_library(
  'commands',
  files('cli/kernels.cpp', 'cli/measurements.cpp', 'cli/program.cpp', 'cli/scenarios.cpp'),
  cpp_args: version_argument,
  dependencies: [tokenyard, dependency('CLI11')],
)

programs = get_option('bindir')
if get_option('python') == ''
  install_headers('include/tokenyard/backend.h', subdir: 'tokenyard')
else
  subdir('python')
  programs = package_folder
endif

program = executable(
  'tokenyard',
  'cli/main.cpp',
  link_with: commands,
  dependencies: tokenyard,
  install: true,
  install_dir: programs,
)

if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
