sources += files(
  'arrivals.cpp', 'event_loop.cpp', 'iteration_cost.cpp', 'kv_transfer.cpp', 'scheduler.cpp',
  'scheduler_rules.cpp', 'server.cpp', 'summary.cpp',
)
