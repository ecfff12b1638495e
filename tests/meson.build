paths = {
  'SOURCE_ROOT': meson.project_source_root(),
  'PROGRAM': program.full_path(),
  'MPI_PROBE': '',
  'SIMGRID_TIMES': '',
}

if mpi.found()
  probe = executable('mpi-probe', 'backends/mpi_probe.cpp', dependencies: [tokenyard, mpi])
  paths += {'MPI_PROBE': probe.full_path()}
endif

# A program of its own, as SimGrid brings its own MPI and runs once in a process. Its settings
# have other names in other versions.
simgrid = dependency('simgrid', version: ['>=3.32', '<3.33'], required: false, include_type: 'system')
if simgrid.found()
  baseline = executable('simgrid-times', 'sim/simgrid_times.cpp', dependencies: simgrid)
  paths += {'SIMGRID_TIMES': baseline.full_path()}
endif

arguments = ['-DIS_SANITIZED=@0@'.format(get_option('b_sanitize') != 'none')]
foreach name, path : paths
  arguments += '-D@0@="@1@"'.format(name, path)
endforeach

# CUDA's conversions run on the host, and need its headers alone.
arguments += cuda_headers
arguments += '-DHAS_CUDA=@0@'.format(has_cuda)

executable(
  'tokenyard-tests',
  'app/plan_test.cpp',
  'app/progress_test.cpp',
  'backends/mpi_test.cpp',
  'cli/check_test.cpp',
  'cli/files_test.cpp',
  'cli/formats_test.cpp',
  'cli/main_test.cpp',
  'cli/outputs_test.cpp',
  'cli/planning_test.cpp',
  'cli/tune_test.cpp',
  'core/cuda_number_test.cpp',
  'core/number_test.cpp',
  'core/random_test.cpp',
  'core/units_test.cpp',
  'core/view_test.cpp',
  'fuzz/readers.cpp',
  'io/document_test.cpp',
  'io/import_test.cpp',
  'io/inputs_test.cpp',
  'io/measurement_test.cpp',
  'io/model_test.cpp',
  'io/page_test.cpp',
  'io/scenario_test.cpp',
  'io/schema_test.cpp',
  'io/topology_test.cpp',
  'io/tuned_config_test.cpp',
  'oracle/bounds_test.cpp',
  'oracle/compare_test.cpp',
  'oracle/damage_test.cpp',
  'oracle/suite_test.cpp',
  'reference/contracts/deepep_test.cpp',
  'reference/contracts/flashinfer_test.cpp',
  'reference/contracts/mega_moe_test.cpp',
  'reference/contracts/mindspeed_test.cpp',
  'reference/contracts/mscclpp_test.cpp',
  'reference/contracts/nccl_ep_test.cpp',
  'reference/contracts/needs_test.cpp',
  'reference/contracts/routing_test.cpp',
  'reference/digest_test.cpp',
  'reference/draw_test.cpp',
  'reference/exchange_test.cpp',
  'reference/kernels_test.cpp',
  'reference/moe_layer_test.cpp',
  'reference/sum_test.cpp',
  'sim/accuracy_test.cpp',
  'sim/calibration_test.cpp',
  'sim/collectives_test.cpp',
  'sim/fabric_test.cpp',
  'sim/faults_test.cpp',
  'sim/gates_test.cpp',
  'sim/health_test.cpp',
  'sim/layer_test.cpp',
  'sim/max_min_test.cpp',
  'sim/planning_test.cpp',
  'sim/properties_test.cpp',
  'sim/protocols_test.cpp',
  'sim/step_test.cpp',
  'sim/timeline_test.cpp',
  'support/captures.cpp',
  'support/faults.cpp',
  'support/main.cpp',
  'support/sample_calls.cpp',
  'support/support.cpp',
  cpp_args: arguments,
  dependencies: [tokenyard, cpp.find_library('rapidcheck')],
  override_options: ['optimization=1'],
)

# The digest test alone, for CI to build with a second compiler.
executable(
  'digest-test',
  'reference/digest_test.cpp',
  'support/captures.cpp',
  'support/main.cpp',
  'support/sample_calls.cpp',
  'support/support.cpp',
  cpp_args: arguments,
  dependencies: tokenyard,
  build_by_default: false,
)

# For scripts/fuzz.
executable(
  'fuzzer',
  'fuzz/fuzzer.cpp',
  'fuzz/readers.cpp',
  link_args: '-fsanitize=fuzzer',
  dependencies: tokenyard,
  build_by_default: false,
)
