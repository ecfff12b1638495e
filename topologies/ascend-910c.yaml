# Huawei's CloudMatrix384, uncalibrated: 48 nodes of eight Ascend 910C on one Unified Bus.
# A rank is one of a chip's two dies. Figures from Zuo et al., arXiv:2506.12708.
# No time of this hardware has been seen, so it takes the constants of NVIDIA's GPUs.
version: 1
gpus_per_node: 16
gpu:
  name: ascend-910c
  generation: other
  sms: 24                   # cube cores
  hbm: {bandwidth: 1600 GB/s, capacity: 64 GiB}
  peak_flops: {bf16: 376 TFLOPS}
nvlink:                     # the Unified Bus
  bandwidth: 196 GB/s
  domain: 768
nic:
  kind: roce
  bandwidth: 200 Gb/s
network:
  nodes_per_leaf: 48        # assumed: each system has its own leaf switches
