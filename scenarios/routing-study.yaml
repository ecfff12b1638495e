# Which gate suits 64 H800s, if some experts are popular? Ask with route.
version: 1
model: deepseek-v3
cluster:
  topology: h800-ib
  nodes: 8
workload:
  tokens_per_rank: 128
  routing: {kind: zipf, exponent: 0.5}   # or a dump of loads, or a router's logits
exchange:
  protocol: deepep-normal                # it sends a token once to each node, so fewer nodes save time
  dispatch_dtype: fp8
