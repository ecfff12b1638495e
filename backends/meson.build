sources = files('group.cpp', 'launch.cpp', 'modules.cpp', 'plugin.cpp', 'rank_status.cpp')
parts += static_library('backends', sources, dependencies: libraries)
subdir('cuda')
subdir('mpi')
