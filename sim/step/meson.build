sources += files(
  'attention_block.cpp', 'compressed_attention.cpp', 'degrees.cpp', 'layer.cpp', 'layout.cpp', 'memory.cpp',
  'op_graph.cpp', 'op_node.cpp', 'op_timer.cpp', 'step.cpp', 'step_cost.cpp', 'step_result.cpp',
  'streams.cpp', 'system_costs.cpp', 'validate.cpp', 'warnings.cpp',
)
