# Nodes of eight AMD Instinct MI325X, uncalibrated, with one RoCE NIC for each GPU.
# Figures from AMD's data sheets of the MI325X and of its platform, unless marked.
# No operator's time on this hardware was fitted, so those take the constants of NVIDIA's GPUs.
version: 1
gpus_per_node: 8
gpu:
  name: mi325x
  generation: cdna
  sms: 304                  # compute units
  hbm: {bandwidth: 6000 GB/s, capacity: 256 GiB}
  peak_flops: {bf16: 1307.4 TFLOPS, fp8: 2614.9 TFLOPS}
nvlink:                     # xGMI: each GPU has a link to each of the other seven
  wiring: direct
  bandwidth: 64 GB/s
pcie:
  bandwidth: 64 GB/s        # PCIe 5.0 x16
nic:                        # Broadcom's Thor 2, as in AMD's guide to cluster networks
  kind: roce
  bandwidth: 400 Gb/s
