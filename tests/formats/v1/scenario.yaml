version: 1
model: {base: model.yaml, vocabulary: 64000}
cluster:
  topology: topology.yaml
  nodes: 4
  gpus_per_node: 4
  faults: [{nic: 3, speed: 0.5}, {nvlink: 1, speed: 0.9}, {uplinks: 0, speed: 0.75}, {gpu: 2, speed: 0.8}]
parallel: {expert: 16, tensor: 1, data: 16}
placement: {kind: eplb, redundant: 16, fitted_on: loads.csv}
workload:
  tokens_per_rank: [1024, 512]
  routing: {kind: loads, file: loads.csv, layer: 0}
  gate: {kind: capacity, factor: 2, steps: 2}
  seed: 7
  pass: forward
exchange:
  protocol: deepep-v2
  dispatch_dtype: fp8
  combine_dtype: bf16
  sms: 24
  expert_kernel: deepgemm-contiguous
step:
  kind: decode
  context: 2048
  micro_batches: 2
  kv_dtype: fp8
  reserve: 4 GB
  draws: 1
  price_per_gpu_hour: 2.5
simulation: {solver: bound}
search:
  maximize: step.tokens_per_second_per_gpu
  at_most: {step.time_us: 1 s}
  at_least: {ranks: 16}
  step.micro_batches: [1, 2]
  variants:
    - {exchange.protocol: deepep-v2}
    - {exchange.protocol: alltoall}
