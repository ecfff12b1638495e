vector_sources = []
foreach unit, folders : {'reference': ['arithmetic', 'exchange', 'experts', 'routing'], 'contracts': ['contracts']}
  sources = []
  foreach folder : folders
    subdir(folder)
  endforeach
  parts += static_library(unit, sources, dependencies: libraries)
endforeach

# Highway includes each of these again for every instruction set.
parts += static_library('vector', vector_sources, dependencies: libraries, override_options: ['unity=off'])
