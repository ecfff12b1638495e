sources += files(
  'feasibility.cpp', 'layer_detail.cpp', 'metrics.cpp', 'nearest_feasible.cpp', 'nearest_training.cpp',
  'ranking.cpp', 'routing_stats.cpp', 'search.cpp', 'serving.cpp', 'simulation.cpp', 'training_estimator.cpp', 'what_if.cpp', 'work.cpp',
)
