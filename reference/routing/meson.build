sources += files(
  'capacity.cpp', 'draw.cpp', 'eplb.cpp', 'gate.cpp', 'near_ties.cpp', 'recorded.cpp', 'scores.cpp',
)
