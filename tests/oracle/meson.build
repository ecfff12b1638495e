sources = files(
  'bounds_test.cpp', 'compare_test.cpp', 'damage_test.cpp', 'suite_test.cpp',
)
