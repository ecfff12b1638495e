sources += files('deepep.cpp', 'fp8.cpp', 'low_latency.cpp', 'normal.cpp', 'nvfp4.cpp', 'requirements.cpp', 'v2.cpp')
