sources += files(
  'collectives.cpp', 'exchange.cpp', 'layout.cpp', 'matrix_exchange.cpp', 'plan.cpp', 'row_order.cpp',
  'sum.cpp', 'traffic.cpp',
)
vector_sources += files('fast_rows.cpp')
