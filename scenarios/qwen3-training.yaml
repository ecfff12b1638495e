# Qwen3-235B trained on 256 H100s, with an interleaved pipeline of 8 stages.
version: 1
model: qwen3-235b-a22b
cluster: {topology: h100, gpus: 256}
parallel: {tensor: 2, pipeline: 8, virtual_stages: 4, expert: 32}
workload: {routing: natural}
exchange: {protocol: deepep}
step:
  kind: training
  context: 4096
  global_batch: 2048
  micro_batch_size: 1
  recompute: [layernorm, moe_act]
  total_tokens: 1.0e+12
  price_per_gpu_hour: 2
