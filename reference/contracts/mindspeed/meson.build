sources += files('layer.cpp', 'mindspeed.cpp', 'permute.cpp')
