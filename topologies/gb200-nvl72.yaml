# Racks of 18 nodes of four GB200 GPUs. A rack is one NVLink domain; racks meet over InfiniBand.
# PCIe is left out: no source that is credited here gives the width between a GPU and its NIC.
version: 1
gpus_per_node: 4
gpu:
  sms: 152                  # flashinfer-ai/flashinfer, pull request 4445
  hbm:
    bandwidth: 8000 GB/s    # ai-dynamo/aiconfigurator@095f58a51, systems/gb200.yaml
  peak_flops:               # likewise
    bf16: 2500 TFLOPS
    fp8: 5000 TFLOPS
    fp4: 10000 TFLOPS
  matmul_efficiency: 0.35   # set from aiconfigurator's prefill times on Blackwell
nvlink:
  bandwidth: 900 GB/s       # aiconfigurator's gb200.yaml
  domain: 72
nic:
  bandwidth: 800 Gb/s       # likewise; many installed racks have 400 Gb/s
network:
  nodes_per_leaf: 18        # assumed: each rack has its own leaf switches
protocols:
  alltoall:
    startup: 16 us          # set from aiconfigurator's smallest NCCL all-to-all on GB200
  deepep-low-latency:
    sm_copy: 12 GB/s        # set from its DeepEP times on four GB200s
