sources += files('comm.cpp', 'flashinfer.cpp', 'prepare.cpp')
