# Nodes of eight H800 SXM, with one 400 Gb/s InfiniBand NIC for each GPU.
version: 1
gpus_per_node: 8
gpu:
  sms: 132                  # stas00/ml-engineering@744d01e
  hbm:
    bandwidth: 3430 GB/s    # alibaba/InferSim@f2293da, hardware/gpu.py
  peak_flops:               # likewise
    bf16: 989 TFLOPS
    fp8: 1979 TFLOPS
nvlink:
  bandwidth: 200 GB/s       # likewise
pcie:
  bandwidth: 64 GB/s        # PCIe 5.0 x16, as aiconfigurator@095f58a51 gives for the H100
nic:
  bandwidth: 400 Gb/s       # deepseek-ai/DeepEP@dd758ca, docs/legacy.md
