# How many copies of its popular experts should Kimi K2 keep, on 64 H200s?
version: 1
model: kimi-k2
cluster:
  topology: h200
  nodes: 8
placement:
  redundant: 64
workload:
  tokens_per_rank: 128
  routing: {kind: zipf, exponent: 0.7}  # an example of skew; better, the path of your own loads
exchange:
  protocol: deepep-low-latency
  dispatch_dtype: fp8
step:
  kind: decode
  context: 4096
  draws: 1                    # 60 layers are a fair sample already

search:
  minimize: step.time_us
  placement:
    - blocks
    - {kind: eplb, redundant: 0}
    - {kind: eplb, redundant: 64}
    - {kind: eplb, redundant: 128}
    - {kind: eplb, redundant: 256}
