sources += files('gate.cpp')

names = ['top_k', 'group_limited', 'loss_free', 'capacity', 'expert_choice']
foreach name : names
  sources += files(name + '.cpp')
endforeach
configure_file(input: registry, output: 'registry.h', configuration: {
  'HEADER': 'sim/routing/gates/gate.h', 'PART': 'sim', 'KIND': 'gates', 'NAMES': ') X('.join(names),
  'DECLARATION': 'namespace name { BuiltInGate gate(); }', 'FUNCTION': 'name::gate',
})
