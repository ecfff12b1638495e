sources += files('buffer.cpp', 'expert.cpp', 'formats.cpp', 'forward.cpp', 'mega_moe.cpp')
