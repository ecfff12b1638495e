sources += files('algorithms.cpp', 'mscclpp.cpp', 'tuning.cpp')
