# What users pick by name: a line for each file of gates, protocols or a contract, and the presets.
fs = import('fs')

# NAME stands for NAME.cpp or NAME/NAME.cpp in the folder. That file includes "registry/KIND.h",
# which declares the function that it must define.
registries = {
  'gates': {
    'header': 'sim/gates/scheme.h',
    'declaration': 'std::vector<BuiltInGate> @0@_gates();',
    'function': '@0@_gates',
    'names': [
      'by_score',
      'up_to_capacity',
      'by_experts',
    ],
  },
  'protocols': {
    'header': 'sim/protocols/protocol.h',
    'declaration': 'std::vector<Protocol> @0@_protocols();',
    'function': '@0@_protocols',
    'names': [
      'collective',
      'direct',
      'relay',
      'mnnvl',
      'mindspeed',
      'mega_moe',
    ],
  },
  'contracts': {
    'header': 'reference/contracts/contract.h',
    'declaration': 'namespace @0@ { Contract contract(); }',
    'function': '@0@::contract',
    'names': [
      'nccl_ep',
      'deepep',
      'flashinfer',
      'mindspeed',
      'routing',
      'mega_moe',
      'mscclpp',
    ],
  },
}
foreach kind, registry : registries
  folder = '..' / fs.parent(registry['header'])
  declarations = []
  functions = []
  foreach name : registry['names']
    sources += files((fs.is_dir(folder / name) ? folder / name : folder) / name + '.cpp')
    declarations += registry['declaration'].format(name)
    functions += '&' + registry['function'].format(name)
  endforeach
  configure_file(
    input: 'registry.h.in',
    output: kind + '.h',
    configuration: {
      'HEADER': registry['header'],
      'DECLARATIONS': '\n'.join(declarations),
      'KIND': kind,
      'FUNCTIONS': ', '.join(functions),
    },
  )
endforeach

presets = {
  'io/page': ['layer.js', 'page.css', 'page.html', 'page.js', 'parts.js', 'plan.js', 'route.js'],
  'scenarios': [
    'cheapest-decode', 'decode-step', 'deepseek-v3-decode', 'deepseek-v3-prefill', 'degraded-link',
    'kimi-k2-replicas', 'prefill-step', 'qwen3-h200-or-gb200', 'routing-study', 'training-step',
  ],
  'scenarios/models': ['deepseek-v3', 'gpt-oss-120b', 'kimi-k2', 'mixtral-8x7b', 'qwen3-235b-a22b'],
  'topologies': [
    'a100', 'a100-efa', 'a100-ib', 'a100-roce', 'ascend-910c', 'b200', 'b200-efa', 'b200-ib',
    'b200-roce', 'b300', 'b300-efa', 'b300-ib', 'b300-roce', 'gb200', 'gb200-efa', 'gb200-nvl72',
    'gb200-roce', 'gb300', 'gb300-nvl72', 'gb300-roce', 'h100', 'h100-efa', 'h100-ib',
    'h100-roce', 'h200', 'h200-efa', 'h200-ib', 'h200-roce', 'h800', 'h800-ib', 'h800-roce',
  ],
  'topologies/common': ['calibration', 'defaults'],
}
entries = ''
foreach folder, names : presets
  foreach name : names
    text = fs.read('..' / folder / name + (folder == 'io/page' ? '' : '.yaml'))
    entries += '\n{"@0@", "@1@", R"yaml('.format(folder, name) + text + ')yaml"},'
  endforeach
endforeach
sources += configure_file(
  input: 'presets.cpp.in',
  output: 'presets.cpp',
  configuration: {'ENTRIES': entries},
)
