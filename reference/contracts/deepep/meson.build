sources += files('deepep.cpp', 'fp8.cpp', 'low_latency.cpp', 'normal.cpp', 'requirements.cpp', 'v2.cpp')
