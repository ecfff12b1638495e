sources += files('arrivals.cpp', 'dispatcher.cpp', 'sum_range.cpp')
