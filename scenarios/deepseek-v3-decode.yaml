# One MoE layer of DeepSeek-V3 while decoding, on 32 H800s.
version: 1
model: deepseek-v3
cluster:
  topology: h800-ib
  nodes: 4
workload:
  tokens_per_rank: 128
  routing: {kind: uniform}
  seed: 1
exchange:
  protocol: deepep-low-latency
  dispatch_dtype: fp8
  combine_dtype: bf16
