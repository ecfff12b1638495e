# What does one NIC at half speed cost 32 H800s in decode, and would another protocol mind it less?
#
#   tokenyard compare deepseek-v3-decode degraded-link
version: 1
base: deepseek-v3-decode
cluster:
  faults:
    - {nic: 12, speed: 0.5}   # the NIC of rank 12; also nvlink, gpu and uplinks. At 0 it is lost

search:
  minimize: layer.time_us
  exchange.protocol: [deepep-low-latency, deepep-normal, alltoall]
  workload.tokens_per_rank: [32, 128, 448]
