# Reading and printing gain little from optimisation, which doubles their time to build.
less = {'1': ['optimization=0'], '2': ['optimization=1']}.get(get_option('optimization'), [])

# From the bottom up. Small folders share a unit.
foreach folders : [['files', 'importers', 'formats'], ['search'], ['reports', 'commands']]
  sources = []
  foreach folder : folders
    subdir(folder)
  endforeach
  parts += static_library(folders[0], sources, dependencies: libraries, override_options: less)
endforeach

entries = ''
foreach folder, names : presets
  foreach name : names
    text = fs.read('..' / folder / name + (folder.startswith('app') ? '' : '.yaml'))
    entries += '\n{"@0@", "@1@", R"yaml('.format(folder, name) + text + ')yaml"},'
  endforeach
endforeach
parts += static_library(
  'presets',
  configure_file(input: 'files/presets.cpp.in', output: 'presets.cpp', configuration: {'ENTRIES': entries}),
  dependencies: libraries,
)

# CLI11 is slow to optimise, and has a few words to parse.
parts += static_library('program', 'program.cpp', dependencies: [libraries, dependency('CLI11')], override_options: ['optimization=0'])
