library = shared_library(
  'tokenyard',
  '../app/library.cpp',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: tokenyard,
  soversion: 1,
  install: true,
)

install_headers('tokenyard/backend.h', 'tokenyard/tokenyard.h', subdir: 'tokenyard')

# By flags and not by the target, which would make the library's own dependencies the user's. The
# run path lets a program find the library under any prefix.
import('pkgconfig').generate(
  name: 'tokenyard',
  description: 'A reference model and a simulator for the Mixture-of-Experts token exchange',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-ltokenyard'],
)
