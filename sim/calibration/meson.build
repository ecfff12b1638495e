sources += files(
  'cross_validation.cpp', 'fit.cpp', 'folds.cpp', 'health.cpp', 'least_squares.cpp', 'measured_run.cpp',
  'measurement.cpp', 'run_fit.cpp',
)
