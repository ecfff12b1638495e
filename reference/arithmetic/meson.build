sources += files('bounded.cpp', 'quantize.cpp')
vector_sources += files('fast_fp8.cpp', 'multiply.cpp')
