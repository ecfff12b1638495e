sources += files('call.cpp', 'contract.cpp', 'expected.cpp', 'low_latency.cpp', 'requirements.cpp', 'rows.cpp')

names = ['nccl_ep', 'deepep', 'flashinfer', 'nvlink_one_sided', 'mindspeed', 'routing', 'mega_moe', 'mscclpp', 'dispatcher', 'layer']
foreach name : names
  subdir(name)
endforeach
configure_file(input: registry, output: 'registry.h', configuration: {
  'HEADER': 'reference/contracts/contract.h', 'PART': 'reference', 'KIND': 'contracts', 'NAMES': ') X('.join(names),
  'DECLARATION': 'namespace name { Contract contract(); }', 'FUNCTION': 'name::contract',
})
