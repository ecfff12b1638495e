# What a topology gets for each constant that it does not state. They describe Hopper GPUs.
# "Set from" marks a round figure read off published times; docs/accuracy.md has the errors.
version: 1
gpu:
  hbm:
    efficiency: 0.8         # ai-dynamo/aiconfigurator@095f58a51, systems/h100_sxm.yaml
  matmul_efficiency: 0.5    # set from aiconfigurator's DeepGEMM prefill times
  expert_startup: 20 us     # set from its DeepGEMM decode times
nvlink:
  wiring: switched
  efficiency: 0.68          # set from its NCCL all-to-all times on 8 H100s
  latency: 0.47 us          # NVIDIA/nccl@01afd20a, src/graph/tuning.cc
pcie:
  efficiency: 0.9           # assumed equal to the NIC's
  latency: 1 us             # NCCL's tuning.cc
nic:
  efficiency: 0.9           # set from DeepEP's times on 400 Gb/s InfiniBand
  latency: 2.7 us           # NCCL's tuning.cc
network:                    # as in NVIDIA's DGX SuperPOD reference architecture
  wiring: rail-optimised
  nodes_per_leaf: 32
  levels: 2
  oversubscription: "1:1"
  paths: adaptive
  level_latency: 1 us       # assumed: two more switches and cables
protocols:
  alltoall:
    startup: 12 us          # set from aiconfigurator's smallest NCCL all-to-all on 8 H100s
  deepep-low-latency:       # set from aiconfigurator's DeepEP times on Hopper
    startup: 12 us
    sm_copy: 8 GB/s
  deepep-normal:            # likewise
    startup: 25 us
    sm_copy: 20 GB/s
    sm_forward: 11 GB/s
