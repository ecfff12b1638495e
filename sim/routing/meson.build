sources += files('placement.cpp', 'router.cpp', 'traffic_cache.cpp', 'traffic_spec.cpp')
subdir('gates')
