sources += files(
  'chunks.cpp', 'passes.cpp', 'pipeline.cpp', 'slot_work.cpp', 'stage_memory.cpp', 'training_result.cpp',
  'update.cpp',
)
