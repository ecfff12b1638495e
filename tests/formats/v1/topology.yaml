version: 1
gpus_per_node: 4
gpu:
  name: h100
  generation: hopper
  sms: 132
  hbm: {bandwidth: 3350 GB/s, capacity: 80 GiB, efficiency: 0.9}
  peak_flops: {bf16: 989 TFLOPS, fp8: 1979 TFLOPS, fp4: none}
nvlink: {wiring: switched, bandwidth: 450 GB/s, domain: 4, latency: 1 us}
pcie: {bandwidth: 64 GB/s}
nic: {kind: roce, bandwidth: 200 Gb/s, per_node: 2}
network:
  wiring: plain
  paths: hashed
  levels: 3
  nodes_per_leaf: 2
  nodes_per_pod: 4
  oversubscription: "2:1"
  core_oversubscription: 1
kernels: {deepep-low-latency: {dispatch: {startup: 9 us}}}
