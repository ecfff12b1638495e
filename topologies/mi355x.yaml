# Nodes of eight AMD Instinct MI355X, uncalibrated, with one RoCE NIC for each GPU.
# Figures from AMD's data sheets of the MI355X and of its platform, unless marked.
# No operator's time on this hardware was fitted, so those take the constants of NVIDIA's GPUs.
version: 1
gpus_per_node: 8
gpu:
  name: mi355x
  generation: cdna
  sms: 256                  # compute units
  hbm: {bandwidth: 8000 GB/s, capacity: 288 GiB}
  peak_flops: {bf16: 2516.6 TFLOPS, fp8: 5033.2 TFLOPS, fp4: 10066.3 TFLOPS}
nvlink:                     # xGMI: each GPU has a link to each of the other seven
  wiring: direct
  bandwidth: 76.8 GB/s
pcie:
  bandwidth: 64 GB/s        # PCIe 5.0 x16
nic:                        # AMD's Pensando Pollara 400
  kind: roce
  bandwidth: 400 Gb/s
