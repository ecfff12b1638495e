sources += files('layer.cpp', 'read_layer.cpp')
