sources += files('confidence.cpp', 'filling.cpp', 'loads.cpp', 'max_min.cpp', 'paths.cpp', 'timeline.cpp')
