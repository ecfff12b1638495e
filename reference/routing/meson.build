sources += files(
  'capacity.cpp', 'draw.cpp', 'eplb.cpp', 'gate.cpp', 'gate_bounds.cpp', 'near_ties.cpp', 'recorded.cpp', 'scores.cpp',
)
