sources += files(
  'accuracy.cpp', 'comparison.cpp', 'health.cpp', 'inspection.cpp', 'metrics.cpp', 'parts.cpp', 'plan.cpp',
  'plan_json.cpp', 'plan_tables.cpp', 'route.cpp', 'run_accuracy.cpp', 'serving.cpp', 'simulation.cpp', 'step.cpp',
  'trace.cpp', 'training.cpp', 'training_accuracy.cpp', 'verify.cpp', 'verify_json.cpp',
)
subdir('page')
