sources += files('choices.cpp', 'load_bracket.cpp', 'serving_search.cpp', 'training_search.cpp', 'worker_space.cpp')
