# Nodes of eight H100 SXM, with one 400 Gb/s InfiniBand NIC for each GPU.
version: 1
gpus_per_node: 8
gpu:
  sms: 132                  # stas00/ml-engineering@744d01e
  hbm:
    bandwidth: 3350 GB/s    # ai-dynamo/aiconfigurator@095f58a51, systems/h100_sxm.yaml
  peak_flops:               # likewise
    bf16: 989 TFLOPS
    fp8: 1978 TFLOPS
nvlink:
  bandwidth: 450 GB/s       # likewise
pcie:
  bandwidth: 64 GB/s        # likewise
nic:
  bandwidth: 400 Gb/s       # likewise
