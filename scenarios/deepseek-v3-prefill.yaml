# One MoE layer of DeepSeek-V3 during prefill, on 64 H800s. A token keeps to 4 of the 8 nodes.
version: 1
model: deepseek-v3
cluster:
  topology: h800-ib
  nodes: 8
workload:
  tokens_per_rank: 4096
  routing: {kind: group-limited}
  seed: 1
exchange:
  protocol: deepep-normal
  dispatch_dtype: fp8
  combine_dtype: bf16
  sms: 24
