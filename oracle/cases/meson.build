names = ['nccl_ep', 'deepep', 'flashinfer', 'nvlink_one_sided', 'mindspeed', 'mega_moe', 'mscclpp', 'routing', 'dispatcher', 'layer']
foreach name : names
  sources += files(name + '.cpp')
endforeach
sources += files('layer_inputs.cpp')
configure_file(input: registry, output: 'registry.h', configuration: {
  'HEADER': 'oracle/cases/cases.h', 'PART': 'oracle', 'KIND': 'cases', 'NAMES': ') X('.join(names),
  'DECLARATION': 'namespace name##_cases { std::vector<Variant> variants(); }', 'FUNCTION': 'name##_cases::variants',
})
