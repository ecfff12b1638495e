sources = files(
  'cuda_number_test.cpp', 'number_test.cpp', 'random_test.cpp', 'units_test.cpp', 'view_test.cpp',
)
