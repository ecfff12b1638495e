sources = files(
  'mpi_test.cpp',
)
