# The examples' plug-ins, for scripts/gpu-check. The planted one reads far outside its tensor.
examples = meson.project_source_root() / 'examples/plugin'
planted = custom_target(
  input: examples / 'device.cu',
  output: 'planted.cu',
  capture: true,
  command: ['sed', 's/= from.i]/= from[i + (1 << 24)]/', '@INPUT@'],
  build_by_default: false,
)
shared = ['-shared', '-I', meson.project_source_root() / 'include', '-o', '@OUTPUT@']
plugins = [
  custom_target(
    input: examples / 'plugin.c',
    output: 'libhost.so',
    command: [cpp.cmd_array(), shared, '-fPIC', '-O2', '-xc', '@INPUT@'],
    build_by_default: false,
  ),
]
foreach name, source : {'device': examples / 'device.cu', 'planted': planted}
  plugins += custom_target(
    input: source,
    output: 'lib@0@.so'.format(name),
    command: [nvcc, nvcc_arguments, shared, '@INPUT@'],
    build_by_default: false,
  )
endforeach
alias_target('plug-ins', plugins)
