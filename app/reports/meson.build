sources += files(
  'accuracy.cpp', 'comparison.cpp', 'health.cpp', 'inspection.cpp', 'metrics.cpp', 'offer.cpp', 'parts.cpp', 'plan.cpp',
  'plan_json.cpp', 'plan_tables.cpp', 'route.cpp', 'run_accuracy.cpp', 'serving.cpp', 'simulation.cpp', 'step.cpp',
  'trace.cpp', 'training.cpp', 'training_accuracy.cpp', 'validation.cpp', 'verify.cpp', 'verify_json.cpp',
)
sources += files('launch.cpp', 'launch_engines.cpp', 'launch_expert_map.cpp', 'launch_megatron.cpp', 'launch_script.cpp')
subdir('page')
