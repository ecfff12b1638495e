sources += files(
  'collective.cpp', 'custom_allreduce.cpp', 'mscclpp.cpp', 'nccl.cpp', 'nccl_choice.cpp', 'patterns.cpp',
  'tune.cpp',
)
