# DeepSeek-V3 as its report says that it was trained: DualPipe on 2,048 H800s, in FP8.
version: 1
model: deepseek-v3
cluster: {topology: h800, gpus: 2048}
parallel: {pipeline: 16, expert: 64}
exchange: {protocol: deepep, dispatch_dtype: fp8}
step:
  kind: training
  framework: other
  context: 4096
  global_batch: 15360
  schedule: dualpipe
  mtp_layers: 1
  recompute: [layernorm, mla_up_proj, moe_act]
  optimizer_dtype: bf16
  activation_dtype: fp8
  total_tokens: 14.8e+12
  price_per_gpu_hour: 2
