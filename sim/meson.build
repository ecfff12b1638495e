# From the bottom up. Small folders share a unit.
units = [['config', 'fabric', 'engine'], ['routing', 'ops'], ['step', 'serving'], ['training', 'calibration', 'planning']]
foreach folders : units
  sources = []
  foreach folder : folders
    subdir(folder)
  endforeach
  parts += static_library(folders[0], sources, dependencies: libraries)
endforeach
