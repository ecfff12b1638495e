# nvcc is called directly and the runtime is linked statically, so that a module needs only the
# driver. Meson's own support would link the shared runtime.
cuda_headers = []
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

# An old or broken toolkit counts as none.
nvcc_arguments = []
known = run_command(nvcc, '--list-gpu-code', check: false).stdout().split()
foreach architecture : get_option('gpu_architectures')
  if 'sm_' + architecture in known
    nvcc_arguments += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(architecture)
  else
    message('This nvcc does not compile for sm_' + architecture)
  endif
endforeach
works = nvcc_arguments != [] and run_command(nvcc, '-std=c++20', '-E', '-x', 'cu', '/dev/null', capture: false, check: false).returncode() == 0
usable = get_option('cuda').require(works, error_message: 'nvcc lacks C++20, or all of those architectures')
toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
headers = ['-isystem', toolkit / 'include', '-isystem', toolkit / 'include' / 'cccl']
runtime = cpp.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'], required: usable)
if not runtime.found() or not cpp.has_header('nccl.h', args: headers, required: usable)
  subdir_done()
endif

cuda_headers = headers
nvcc_arguments += ['-std=c++20', '-O2', '--extended-lambda', '--fmad=false', '-Xcompiler=-fPIC,-ffp-contract=off']
# 554 objects to a conversion that its constraint already rules out.
nvcc_arguments += ['--diag-suppress=554', '-I', meson.project_source_root()]
if get_option('werror')
  nvcc_arguments += '--Werror=all-warnings'
endif
kernels = custom_target(
  input: 'cuda.cu',
  output: 'cuda.o',
  depfile: 'cuda.d',
  command: [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)
cuda = [libraries, runtime, dependency('threads'), declare_dependency(compile_args: headers)]
modules += {
  'cuda': {'sources': [kernels, files('gpu.cpp')], 'dependencies': cuda},
  'cuda-host': {'sources': files('cuda_host.cpp'), 'dependencies': cuda},
  'cuda-memory': {'sources': files('gpu.cpp'), 'dependencies': cuda},
}
