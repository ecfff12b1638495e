sources += files('experts.cpp', 'moe_layer.cpp', 'routed.cpp')
