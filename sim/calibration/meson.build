sources += files('cross_validation.cpp', 'fit.cpp', 'health.cpp', 'measurement.cpp')
