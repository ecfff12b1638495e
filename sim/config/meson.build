sources += files('constants.cpp', 'groups.cpp', 'topology.cpp')
