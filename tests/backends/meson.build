sources = files(
  'verify_test.cpp',
)
