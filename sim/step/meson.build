sources += files('layer.cpp', 'memory.cpp', 'step.cpp', 'validate.cpp', 'warnings.cpp')
