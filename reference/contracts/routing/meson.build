sources += files('capacity.cpp', 'eplb.cpp', 'gates.cpp', 'routing.cpp')
