sources += files('choices.cpp', 'serving_search.cpp', 'training_search.cpp', 'worker_space.cpp')
