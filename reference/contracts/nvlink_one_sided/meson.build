sources += files('combine.cpp', 'dispatch.cpp', 'nvlink_one_sided.cpp')
