sources += files('cluster_file.cpp', 'importer.cpp', 'request_trace.cpp')

# A file goes to the first that knows it.
names = [
  'expert_loads', 'mscclpp_config', 'nccl_xml', 'slurm', 'deepep_tests', 'nccl_tests', 'nvidia_smi',
  'huggingface_config',
]
foreach name : names
  sources += files(name + '.cpp')
endforeach
configure_file(input: registry, output: 'registry.h', configuration: {
  'HEADER': 'app/importers/importer.h', 'PART': 'app', 'KIND': 'importers', 'NAMES': ') X('.join(names),
  'DECLARATION': 'namespace name { Importer importer(); }', 'FUNCTION': 'name::importer',
})
