sources += files(
  'feasibility.cpp', 'layer_detail.cpp', 'metrics.cpp', 'nearest_feasible.cpp', 'nearest_training.cpp',
  'ranking.cpp', 'routing_stats.cpp', 'search.cpp', 'serving.cpp', 'simulation.cpp', 'what_if.cpp', 'work.cpp',
)
