# nvcc is called directly and the runtime is linked statically, so that the program starts on a
# machine without CUDA. Meson's own support would link the shared runtime.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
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
    input: 'cuda.cu',
    output: 'cuda.o',
    depfile: 'cuda.d',
    command: [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
  sources += files('cuda_host.cpp', 'gpu.cpp')
  libraries += cpp.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'])
  libraries += declare_dependency(compile_args: cuda_headers, dependencies: dependency('threads'))
else
  sources += files('cuda_absent.cpp')
endif
