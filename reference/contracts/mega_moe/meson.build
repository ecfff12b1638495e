sources += files('expert.cpp', 'formats.cpp', 'forward.cpp', 'mega_moe.cpp')
