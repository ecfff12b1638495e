sources = []
sources += files(
  'error.cpp', 'memory.cpp', 'number.cpp', 'portable_math.cpp', 'random.cpp', 'tensor.cpp', 'units.cpp',
  'view.cpp',
)
sources += files(get_option('b_sanitize') == 'thread' ? '../tests/support/plain_threads.cpp' : 'parallel.cpp')
parts += static_library('core', sources, dependencies: libraries)
