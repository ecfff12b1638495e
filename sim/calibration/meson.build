sources += files(
  'cross_validation.cpp', 'fit.cpp', 'folds.cpp', 'health.cpp', 'least_squares.cpp', 'measured_run.cpp',
  'measurement.cpp', 'run_fit.cpp', 'systems.cpp', 'training_fit.cpp', 'training_run.cpp',
)
