mpi = declare_dependency(compile_args: ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX'])
found = dependency('mpi', language: 'cpp', required: get_option('mpi'), include_type: 'system')
if found.found()
  mpi = [mpi, found]
  modules += {'mpi': {'sources': files('world.cpp'), 'dependencies': [libraries, mpi]}}
endif
