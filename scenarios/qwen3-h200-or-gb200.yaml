# Does Qwen3-235B decode faster for each GPU on H200s or in a GB200 rack, at 40 ms a token?
version: 1
model: qwen3-235b-a22b
cluster:
  topology: h200
  nodes: 4
workload:
  tokens_per_rank: 64
  routing: {kind: uniform}
exchange:
  protocol: deepep-low-latency
  dispatch_dtype: fp8
step:
  kind: decode
  context: 4096

search:
  maximize: step.tokens_per_second_per_gpu
  at_most:
    step.time_us: 40 ms
  workload.tokens_per_rank: [16, 32, 64, 96, 128]
  variants:                   # 16 and 32 GPUs of each
    - {cluster.topology: h200, cluster.nodes: 2}
    - {cluster.topology: h200, cluster.nodes: 4}
    - {cluster.topology: gb200-nvl72, cluster.nodes: 4}
    - {cluster.topology: gb200-nvl72, cluster.nodes: 8}
