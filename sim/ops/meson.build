sources += files('experts.cpp', 'features.cpp', 'roofline.cpp')
subdir('collectives')
subdir('exchange')
