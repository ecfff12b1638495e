sources += files('engine_defaults.cpp', 'flows.cpp', 'frameworks.cpp', 'hardware.cpp', 'high_throughput.cpp', 'low_latency.cpp', 'protocol.cpp')

names = [
  'alltoall', 'allgather_reducescatter', 'deepep_low_latency', 'nccl_ep_low_latency',
  'uccl_efa_low_latency', 'pplx', 'deepep_normal', 'deepep_v2', 'nccl_ep_high_throughput', 'hybridep',
  'mnnvl', 'mindspeed', 'mega_moe', 'mori',
]
foreach name : names
  sources += files(name + '.cpp')
endforeach
configure_file(input: registry, output: 'registry.h', configuration: {
  'HEADER': 'sim/ops/exchange/protocol.h', 'PART': 'sim', 'KIND': 'protocols', 'NAMES': ') X('.join(names),
  'DECLARATION': 'namespace name { std::vector<Protocol> protocols(); }', 'FUNCTION': 'name::protocols',
})
