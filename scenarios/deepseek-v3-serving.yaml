# DeepSeek-V3 for 1,024 clients on 64 H200s: half of them take in prompts, and half answer.
version: 1
model: deepseek-v3
cluster: {topology: h200, gpus: 64}
serving:
  engine: sglang
  requests: {input_tokens: 4000, output_tokens: 1000, spread: 0.2, concurrency: 1024}
  prefill: {workers: 4, parallel: {data: 8, expert: 8}}
  decode: {workers: 1, parallel: {data: 32, expert: 32}}
  speculation: {draft_tokens: 1, accept_length: 1.9}
  slo: {ttft: 10 s, tpot: 50 ms}
  price_per_gpu_hour: 3
