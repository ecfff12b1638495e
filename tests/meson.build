paths = {
  'SOURCE_ROOT': meson.project_source_root(),
  'PROGRAM': program.full_path(),
  'MPI_PROBE': '',
  'SIMGRID_TIMES': '',
}

if 'mpi' in modules
  probe = executable(
    'mpi-probe',
    'backends/mpi_probe.cpp',
    dependencies: [tokenyard, mpi],
    build_rpath: '$ORIGIN/..',
    override_options: ['optimization=0'],
  )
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
arguments += '-DHAS_CUDA=@0@'.format('cuda' in modules)

test_code = {'cpp_args': arguments, 'dependencies': libraries, 'override_options': ['optimization=0']}
support = static_library(
  'support',
  files('support/captures.cpp', 'support/faults.cpp', 'support/sample_calls.cpp', 'support/support.cpp'),
  kwargs: test_code,
)
doctest = static_library('doctest', 'support/main.cpp', kwargs: test_code)
suites = []
foreach folder : ['app', 'backends', 'core', 'oracle', 'reference', 'sim']
  subdir(folder)
  suites += static_library(folder + '-tests', sources, kwargs: test_code)
endforeach

executable(
  'tokenyard-tests',
  'fuzz/readers.cpp',
  link_whole: [parts, doctest, suites],
  link_with: support,
  link_args: '-lrapidcheck',
  kwargs: test_code,
)

# The digest test alone, for CI to build with a second compiler.
executable('digest-test', 'reference/digest_test.cpp', link_with: [doctest, support, parts], build_by_default: false, kwargs: test_code)

# For scripts/fuzz.
executable('fuzzer', 'fuzz/fuzzer.cpp', 'fuzz/readers.cpp', link_args: '-fsanitize=fuzzer', dependencies: tokenyard, build_by_default: false)

subdir('bench')
if 'cuda' in modules
  subdir('gpu')
endif
