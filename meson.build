project(
  'tokenyard',
  'cpp',
  version: '0.1.0',
  meson_version: '>=0.64',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',
    'debug=false',
    'warning_level=2',
    # A library is compiled as one unit, as most of a small file's time goes into its headers.
    'unity=on',
    'unity_size=100',
    'pkgconfig.relocatable=true',
    # On a Debian without dpkg-dev Meson would pick lib64, where pkg-config does not look.
    'libdir=lib',
  ],
)

# Contraction into FMA would make the reference's bits depend on the compiler and the CPU.
add_project_arguments('-ffp-contract=off', language: 'cpp')
add_project_arguments('-DTOKENYARD_VERSION="@0@"'.format(meson.project_version()), language: 'cpp')

cpp = meson.get_compiler('cpp')
# In a unit GCC takes each source file for a header, where a private type would be a mistake.
add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
# Collecting its garbage would take GCC a sixth of its time.
if cpp.get_id() == 'gcc'
  add_project_arguments('--param=ggc-min-heapsize=1048576', language: 'cpp')
endif
fs = import('fs')
registry = files('core/registry.h.in')
libraries = declare_dependency(
  include_directories: include_directories('.', 'include'),
  dependencies: [
    dependency('boost'),
    dependency('eigen3', include_type: 'system'),
    dependency('fmt'),
    dependency('libhwy', include_type: 'system'),
    dependency('nlohmann_json'),
    dependency('pugixml'),
    dependency('re2'),
    dependency('tbb'),
    dependency('dl'),
    dependency('yaml-cpp'),
  ],
)

# Each folder adds to these.
parts = []
presets = {}
modules = {}
foreach folder : ['core', 'reference', 'oracle', 'backends', 'sim', 'scenarios', 'topologies', 'app']
  subdir(folder)
endforeach
# In this order, so that of each inline function the linker keeps the best optimised copy.
tokenyard = declare_dependency(link_whole: parts, dependencies: libraries)

# The tests take the Python package from the build folder, so their build installs as any other does.
is_wheel = get_option('python') != '' and not get_option('tests')
module_folder = get_option('libdir') / 'tokenyard'
finds_modules = {'build_rpath': '$ORIGIN', 'install_rpath': is_wheel ? '$ORIGIN' : '$ORIGIN/..' / module_folder}
if get_option('python') != ''
  subdir('python')
endif

program = executable(
  'tokenyard',
  'app/main.cpp',
  kwargs: finds_modules,
  dependencies: tokenyard,
  install: true,
  install_dir: is_wheel ? package_folder : get_option('bindir'),
)

foreach name, module : modules
  shared_module(
    'tokenyard-' + name,
    kwargs: module,
    name_prefix: '',
    link_with: parts,
    link_args: '-Wl,--exclude-libs,ALL',
    gnu_symbol_visibility: 'hidden',
    override_options: ['unity=off'],
    install: true,
    install_dir: is_wheel ? package_folder : module_folder,
  )
endforeach

if not is_wheel
  subdir('include')
endif
if get_option('tests')
  subdir('tests')
endif
