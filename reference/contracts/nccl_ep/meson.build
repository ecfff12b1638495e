sources += files('high_throughput.cpp', 'low_latency.cpp', 'nccl_ep.cpp')
