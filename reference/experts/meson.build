sources += files('activation.cpp', 'experts.cpp', 'moe_layer.cpp', 'routed.cpp')
