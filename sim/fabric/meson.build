sources += files('fabric.cpp', 'faults.cpp', 'graph.cpp')
