sources = files(
  'case_context.cpp', 'case_generators.cpp', 'compare.cpp', 'diagnose.cpp', 'explain_sum.cpp', 'runner.cpp',
  'shrink.cpp', 'terms.cpp', 'description.cpp', 'recipes.cpp', 'values.cpp',
)
subdir('cases')
parts += static_library('oracle', sources, dependencies: libraries)
