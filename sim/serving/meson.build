sources += files(
  'arrivals.cpp', 'engine_limits.cpp', 'event_loop.cpp', 'iteration_cost.cpp', 'kv_transfer.cpp', 'load_run.cpp',
  'scheduler.cpp', 'scheduler_rules.cpp', 'server.cpp', 'summary.cpp',
)
