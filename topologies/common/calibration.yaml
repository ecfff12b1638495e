# Written by tokenyard calibrate.
version: 1
base: h100
calibration:
  sources: [aic-allreduce, aic-alltoall, aic-deepep, aic-deepep-2025, aic-megamoe, aic-nccl, aic-sglang-moe, aic-trtllm-moe, coreweave, deepep-v1, deepep-v2, deepgemm, dgxc, dstack, flashinfer-ep, flashinfer-mega, google, mscclpp, nccl-ep, oracle, pplx-garden, skypilot, trtllm-blog, uccl, vllm-mega]
  unmeasured_error: 0.515
  constants:
    all:
      gpu.delay_factor: 1.017
      gpu.hbm.efficiency: 0.9162
      gpu.matmul_efficiency: 0.9225
      gpu.work_factor: 1.025
      kernels.deepep-low-latency.combine.expert: 0.01628 us
      kernels.deepep-low-latency.combine.nvlink_share: 0.7495
      kernels.deepep-low-latency.combine.per_token: 0.1823 us
      kernels.deepep-low-latency.combine.sm_copy: 38.74 GB/s
      kernels.deepep-low-latency.combine.startup: 2.262 us
      kernels.deepep-low-latency.dispatch.expert: 0.01767 us
      kernels.deepep-low-latency.dispatch.nvlink_share: 0.8386
      kernels.deepep-low-latency.dispatch.per_token: 1.292 us
      kernels.deepep-low-latency.dispatch.sm_copy: 24.17 GB/s
      kernels.deepep-low-latency.dispatch.startup: 1.978 us
      kernels.deepep-low-latency.network_startup: 1.295 us
      kernels.deepep-low-latency.nic_share: 0.9927
      kernels.deepep-low-latency.skew: 2.155 us
      kernels.deepep-normal.barrier: 9.991 us
      kernels.deepep-normal.combine.per_message: 0.0245 us
      kernels.deepep-normal.combine.per_token: 0.0836 us
      kernels.deepep-normal.combine.queue_fill: 21.08 GB/s
      kernels.deepep-normal.combine.relay_fill: 14.46 GB/s
      kernels.deepep-normal.combine.sm_copy: 87.37 GB/s
      kernels.deepep-normal.combine.sm_forward: 22.72 GB/s
      kernels.deepep-normal.combine.sm_sum: 24.19 GB/s
      kernels.deepep-normal.combine.warp_copy: 1.009 GB/s
      kernels.deepep-normal.combine.warp_sum: 11.42 GB/s
      kernels.deepep-normal.dispatch.per_message: 0.03903 us
      kernels.deepep-normal.dispatch.per_token: 0.1701 us
      kernels.deepep-normal.dispatch.queue_fill: 16.23 GB/s
      kernels.deepep-normal.dispatch.relay_fill: 21.11 GB/s
      kernels.deepep-normal.dispatch.sm_copy: 64.15 GB/s
      kernels.deepep-normal.dispatch.sm_forward: 30.9 GB/s
      kernels.deepep-normal.dispatch.warp_copy: 1.47 GB/s
      kernels.deepep-normal.nic_share: 0.9761
      kernels.deepep-normal.nvlink_share: 0.7395
      kernels.deepep-normal.startup: 8.145 us
      kernels.deepep-v2.nic_share: 0.9649
      kernels.deepep-v2.nvlink_share: 0.8232
      kernels.deepep-v2.sm_bulk_copy: 41.27 GB/s
      kernels.deepgemm-contiguous.hbm_share: 0.8971
      kernels.deepgemm-contiguous.matmul_share: 0.8602
      kernels.deepgemm-contiguous.passes.hbm_share: 0.6789
      kernels.deepgemm-contiguous.per_call: 226.7 us
      kernels.deepgemm-masked.hbm_share: 0.9176
      kernels.deepgemm-masked.matmul_share: 0.5926
      kernels.deepgemm-masked.passes.hbm_share: 0.7172
      kernels.deepgemm-masked.per_call: 20.33 us
      kernels.deepgemm-masked.per_expert: 0.5961 us
      kernels.exchange.hbm_share: 0.889
      kernels.exchange.network_startup: 4.087 us
      kernels.exchange.overlap: 0.7628
      kernels.exchange.skew: 0.8991 us
      kernels.experts.overlap: 0.7876
      kernels.experts.per_expert: 0.1525 us
      kernels.experts.per_row: 0.4026 us
      kernels.experts.per_token: 0.121 us
      kernels.experts.sm_load: 186.6 GB/s
      kernels.mega-moe.hbm_share: 0.8889
      kernels.mega-moe.matmul_share: 0.7814
      kernels.mega-moe.nvlink_share: 0.6411
      kernels.mega-moe.overlap: 0.8536
      kernels.mega-moe.per_expert: 0.3896 us
      kernels.mega-moe.skew: 3.242 us
      kernels.mega-moe.sm_load: 94.68 GB/s
      kernels.mega-moe.startup: 20.85 us
      kernels.mnnvl-one-sided.combine.hop: 1.224 us
      kernels.mnnvl-one-sided.combine.startup: 7.6 us
      kernels.mnnvl-one-sided.combine.warp_copy: 41.56 GB/s
      kernels.mnnvl-one-sided.dispatch.hop: 0.2689 us
      kernels.mnnvl-one-sided.dispatch.startup: 8.188 us
      kernels.mnnvl-one-sided.dispatch.warp_copy: 176.4 GB/s
      kernels.mnnvl-one-sided.nvlink_share: 0.8123
      kernels.mnnvl-one-sided.overlap: 0.6318
      kernels.mnnvl-one-sided.skew: 0.504 us
      kernels.mnnvl-two-sided.combine.startup: 6.015 us
      kernels.mnnvl-two-sided.nvlink_share: 0.7308
      kernels.mnnvl-two-sided.per_message: 0.5899 us
      kernels.mnnvl-two-sided.prepare.per_token: 0.006171 us
      kernels.mnnvl-two-sided.prepare.startup: 6.626 us
      kernels.mnnvl-two-sided.skew: 0.7045 us
      kernels.mnnvl-two-sided.startup: 4.839 us
      kernels.mnnvl-two-sided.warp_convert: 4.572 GB/s
      kernels.mnnvl-two-sided.warp_copy: 11.51 GB/s
      kernels.mscclpp.network_hop: 6.541 us
      kernels.mscclpp.nic_share: 0.9813
      kernels.mscclpp.nvlink_share: 0.8201
      kernels.mscclpp.overlap: 0.8236
      kernels.mscclpp.proxy.nvlink_share: 0.9674
      kernels.mscclpp.sm_copy: 18.67 GB/s
      kernels.mscclpp.startup: 4.777 us
      kernels.nccl-ep-high-throughput.nic_share: 0.9009
      kernels.nccl-ep-high-throughput.nvlink_share: 0.7649
      kernels.nccl-ep-high-throughput.sm_bulk_copy: 56.46 GB/s
      kernels.nccl-ep-low-latency.nic_share: 0.9224
      kernels.nccl-ep-low-latency.nvlink_share: 0.5835
      kernels.nccl.ll.hop: 0.7414 us
      kernels.nccl.ll.network_hop: 8.344 us
      kernels.nccl.ll.nic_share: 0.4994
      kernels.nccl.ll.nvlink_share: 0.7233
      kernels.nccl.ll.sm_copy: 9.191 GB/s
      kernels.nccl.ll128.hop: 3.477 us
      kernels.nccl.ll128.network_hop: 12.22 us
      kernels.nccl.ll128.nvlink_share: 0.9363
      kernels.nccl.ll128.sm_copy: 8.365 GB/s
      kernels.nccl.network_post: 1.402 us
      kernels.nccl.nic_share: 0.9823
      kernels.nccl.nvls.hop: 28.51 us
      kernels.nccl.nvls.network_hop: 41.98 us
      kernels.nccl.nvls.nvlink_share: 0.6629
      kernels.nccl.overlap: 0.6841
      kernels.nccl.send.chunk_fill: 108 GB/s
      kernels.nccl.send.nvlink_share: 0.8919
      kernels.nccl.send.peer: 0.3829 us
      kernels.nccl.send.sm_copy: 27.2 GB/s
      kernels.nccl.send.warp_copy: 10.41 GB/s
      kernels.nccl.simple.chunk_fill: 29.12 GB/s
      kernels.nccl.simple.hop: 9.396 us
      kernels.nccl.simple.network_hop: 42.48 us
      kernels.nccl.simple.nvlink_share: 0.9363
      kernels.nccl.simple.sm_copy: 28.17 GB/s
      kernels.nccl.skew: 0.1459 us
      kernels.nccl.startup: 5.082 us
      kernels.nccl.warp_copy: 13.62 GB/s
      kernels.pplx-efa.network_proxy: 69.69 us
      kernels.pplx.dispatch.startup: 11.23 us
      kernels.pplx.network_proxy: 2.882 us
      kernels.pplx.nic_share: 0.9905
      kernels.pplx.nvlink_share: 0.6714
      kernels.sglang.nvlink_share: 0.8427
      kernels.sglang.one-shot.hop: 0.1981 us
      kernels.sglang.overlap: 0.4126
      kernels.sglang.skew: 0.3536 us
      kernels.sglang.sm_copy: 9.609 GB/s
      kernels.sglang.startup: 1.829 us
      kernels.sglang.two-shot.hop: 3.097 us
      kernels.trtllm-cutlass.bf16.matmul_share: 0.8444
      kernels.trtllm-cutlass.fp4.matmul_share: 0.7355
      kernels.trtllm-cutlass.fp4.per_call: 32.06 us
      kernels.trtllm-cutlass.fp4.per_row: 1.664 us
      kernels.trtllm-cutlass.fp8.matmul_share: 0.3188
      kernels.trtllm-cutlass.fp8.per_row: 0.302 us
      kernels.trtllm-cutlass.hbm_share: 0.969
      kernels.trtllm-cutlass.passes.hbm_share: 0.6827
      kernels.trtllm-cutlass.per_call: 23.44 us
      kernels.trtllm-deepgemm.hbm_share: 0.8748
      kernels.trtllm-deepgemm.matmul_share: 0.7331
      kernels.trtllm-deepgemm.passes.hbm_share: 0.7644
      kernels.trtllm-deepgemm.per_call: 26.99 us
      kernels.trtllm.nvlink_share: 0.7187
      kernels.trtllm.one-shot.hop: 0.562 us
      kernels.trtllm.overlap: 0.5412
      kernels.trtllm.skew: 0.2051 us
      kernels.trtllm.sm_copy: 15.43 GB/s
      kernels.trtllm.startup: 1.985 us
      kernels.trtllm.two-shot.hop: 22.86 us
      kernels.uccl-efa-low-latency.network_startup: 124 us
      kernels.uccl-efa-low-latency.nic_share: 0.7794
      kernels.uccl-efa-normal.nic_share: 0.8394
      kernels.uccl-efa-normal.sm_forward: 17.38 GB/s
      network.level_latency: 0.26 us
      nic.efficiency: 0.9855
      nic.latency: 2.249 us
      nic.messages_per_us: 180
      nvlink.efficiency: 0.8957
      nvlink.latency: 0.629 us
      pcie.efficiency: 0.985
      pcie.latency: 1 us
    ampere:
      gpu.delay_factor: 1.141
      gpu.work_factor: 1.366
      kernels.mscclpp.sm_copy: 19.62 GB/s
      nvlink.efficiency: 0.8733
      nvlink.latency: 0.6177 us
    blackwell:
      gpu.delay_factor: 1.445
      gpu.hbm.efficiency: 0.8854
      gpu.matmul_efficiency: 0.9075
      gpu.work_factor: 1.066
      kernels.deepep-low-latency.combine.nvlink_share: 0.867
      kernels.deepep-low-latency.combine.sm_copy: 47.09 GB/s
      kernels.deepep-low-latency.dispatch.nvlink_share: 0.8639
      kernels.deepep-low-latency.dispatch.sm_copy: 21.21 GB/s
      kernels.deepep-normal.combine.queue_fill: 23.06 GB/s
      kernels.deepep-normal.combine.sm_copy: 84.09 GB/s
      kernels.deepep-normal.combine.sm_sum: 28.73 GB/s
      kernels.deepep-normal.combine.warp_copy: 1.117 GB/s
      kernels.deepep-normal.dispatch.queue_fill: 18.3 GB/s
      kernels.deepep-normal.dispatch.sm_copy: 61.43 GB/s
      kernels.deepep-normal.dispatch.warp_copy: 1.724 GB/s
      kernels.deepep-normal.nvlink_share: 0.6695
      kernels.deepep-v2.sm_bulk_copy: 40.51 GB/s
      kernels.deepgemm-contiguous.passes.hbm_share: 0.6477
      kernels.deepgemm-masked.matmul_share: 0.5672
      kernels.experts.sm_load: 184.3 GB/s
      kernels.nccl-ep-low-latency.nvlink_share: 0.6041
      kernels.nccl.ll.nvlink_share: 0.7001
      kernels.nccl.ll.sm_copy: 9.748 GB/s
      kernels.nccl.ll128.sm_copy: 6.598 GB/s
      kernels.nccl.nvls.nvlink_share: 0.5842
      kernels.nccl.send.nvlink_share: 0.9271
      kernels.nccl.send.sm_copy: 24.99 GB/s
      kernels.nccl.send.warp_copy: 11.04 GB/s
      kernels.nccl.simple.chunk_fill: 42.16 GB/s
      kernels.nccl.simple.sm_copy: 31.84 GB/s
      kernels.nccl.warp_copy: 15.19 GB/s
      kernels.sglang.sm_copy: 8.952 GB/s
      kernels.trtllm-cutlass.passes.hbm_share: 0.6701
      kernels.trtllm.nvlink_share: 0.7351
      kernels.uccl-efa-normal.sm_forward: 18.47 GB/s
      nvlink.latency: 0.7221 us
    blackwell/b200:
      kernels.deepgemm-masked.matmul_share: 0.5601
    blackwell/gb200:
      gpu.delay_factor: 1.461
    blackwell/gb300:
      gpu.delay_factor: 1.415
      kernels.mega-moe.matmul_share: 0.7856
    efa:
      nic.efficiency: 0.9896
      nic.latency: 2.21 us
    hopper:
      gpu.delay_factor: 0.903
      gpu.hbm.efficiency: 0.9404
      gpu.matmul_efficiency: 0.9412
      gpu.work_factor: 1.053
      kernels.deepep-low-latency.combine.nvlink_share: 0.6432
      kernels.deepep-low-latency.combine.sm_copy: 32.73 GB/s
      kernels.deepep-low-latency.dispatch.nvlink_share: 0.8118
      kernels.deepep-low-latency.dispatch.sm_copy: 27.74 GB/s
      kernels.deepep-normal.combine.queue_fill: 19.85 GB/s
      kernels.deepep-normal.combine.sm_copy: 90.28 GB/s
      kernels.deepep-normal.combine.sm_sum: 20.53 GB/s
      kernels.deepep-normal.combine.warp_copy: 0.8866 GB/s
      kernels.deepep-normal.dispatch.queue_fill: 14.68 GB/s
      kernels.deepep-normal.dispatch.relay_fill: 21.84 GB/s
      kernels.deepep-normal.dispatch.sm_copy: 67.66 GB/s
      kernels.deepep-normal.dispatch.warp_copy: 1.239 GB/s
      kernels.deepep-normal.nvlink_share: 0.8104
      kernels.deepep-v2.sm_bulk_copy: 41.73 GB/s
      kernels.deepgemm-contiguous.matmul_share: 0.8655
      kernels.deepgemm-contiguous.passes.hbm_share: 0.7104
      kernels.deepgemm-masked.matmul_share: 0.6151
      kernels.experts.sm_load: 193.7 GB/s
      kernels.mscclpp.proxy.nvlink_share: 0.9688
      kernels.mscclpp.sm_copy: 17.71 GB/s
      kernels.nccl-ep-low-latency.nvlink_share: 0.554
      kernels.nccl.ll.nvlink_share: 0.7408
      kernels.nccl.ll.sm_copy: 8.636 GB/s
      kernels.nccl.ll128.sm_copy: 10.24 GB/s
      kernels.nccl.nvls.nvlink_share: 0.7466
      kernels.nccl.send.chunk_fill: 110.4 GB/s
      kernels.nccl.send.nvlink_share: 0.8485
      kernels.nccl.send.sm_copy: 29.96 GB/s
      kernels.nccl.send.warp_copy: 9.825 GB/s
      kernels.nccl.simple.chunk_fill: 19.68 GB/s
      kernels.nccl.simple.sm_copy: 25.26 GB/s
      kernels.nccl.warp_copy: 12.03 GB/s
      kernels.sglang.sm_copy: 10.3 GB/s
      kernels.trtllm-cutlass.passes.hbm_share: 0.6947
      kernels.trtllm.nvlink_share: 0.6964
      kernels.uccl-efa-normal.sm_forward: 16.25 GB/s
      nvlink.efficiency: 0.9066
      nvlink.latency: 0.575 us
    hopper/h100:
      kernels.deepgemm-masked.matmul_share: 0.6242
  evidence:
    deepep-low-latency:
      rows: 226
      error: 0.151
      spans: {domains: [1, 32], experts: [8, 384], experts_per_rank: [1, 96], gpu_sms: [132, 152], gpus_per_nic: [1, 1], hbm_gbyte_s: [3350, 8000], hidden: [2048, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [200, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [4, 256], ranks_per_domain: [4, 8], tokens_per_rank: [1, 1024], top_k: [1, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, b300, gb200, h100, h200, h800], load: [even], network: [infiniband], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    deepep-normal:
      rows: 232
      error: 0.154
      spans: {domains: [1, 8], experts: [8, 512], experts_per_rank: [1, 64], gpu_sms: [132, 148], gpus_per_nic: [1, 1], hbm_gbyte_s: [3350, 7750], hidden: [2048, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [200, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [8, 64], ranks_per_domain: [8, 8], sms: [4, 24], tokens_per_rank: [4, 32768], top_k: [1, 22]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, b300, h100, h200, h800], load: [even], network: [infiniband], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    deepep-v2:
      rows: 10
      error: 0.160
      spans: {domains: [1, 4], experts: [256, 256], experts_per_rank: [8, 32], gpu_sms: [132, 148], gpus_per_nic: [1, 1], hbm_gbyte_s: [3350, 7700], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [8, 32], ranks_per_domain: [8, 8], sms: [6, 64], tokens_per_rank: [8192, 8192], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, h100], load: [even], network: [infiniband], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    deepgemm-contiguous:
      rows: 18
      error: 0.226
      spans: {experts_per_rank: [16, 64], fp8_tflops: [1978, 5000], gpu_sms: [132, 152], hbm_gbyte_s: [3350, 8000], hidden: [7168, 7168], intermediate: [2048, 2048], tokens_per_rank: [4096, 16384], top_k: [8, 8]}
      seen: {constants: [fitted], expert_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, b300, gb200, gb300, h100], load: [even], pass: [forward]}
    deepgemm-masked:
      rows: 49
      error: 0.108
      spans: {experts_per_rank: [2, 64], fp8_tflops: [1978, 5000], gpu_sms: [132, 152], hbm_gbyte_s: [3350, 8000], hidden: [7168, 7168], intermediate: [2048, 2048], tokens_per_rank: [1, 128], top_k: [8, 8]}
      seen: {constants: [fitted], expert_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, b300, gb200, gb300, h100], load: [even], pass: [forward]}
    mega-moe:
      rows: 98
      error: 0.174
      spans: {domains: [1, 1], experts: [256, 384], experts_per_rank: [16, 96], exponent: [1.9, 1.9], fp8_tflops: [4500, 5000], gpu_sms: [148, 152], hbm_gbyte_s: [7700, 8000], hidden: [4096, 7168], intermediate: [2048, 3072], nvlink_gbyte_s: [900, 900], ranks: [4, 24], ranks_per_domain: [4, 24], tokens_per_rank: [1, 32768], top_k: [6, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [mxfp8], expert_dtype: [mxfp4], generation: [blackwell], gpu: [b200, gb200, gb300], load: [even, power-law], nvlink: [switched], pass: [forward]}
    mnnvl-one-sided:
      rows: 106
      error: 0.203
      spans: {domains: [1, 1], experts: [256, 256], experts_per_rank: [8, 128], gpu_sms: [152, 152], hbm_gbyte_s: [8000, 8000], hidden: [7168, 7168], nvlink_gbyte_s: [900, 900], ranks: [2, 32], ranks_per_domain: [2, 32], tokens_per_rank: [1, 16384], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [bf16, mxfp8, nvfp4], generation: [blackwell], gpu: [gb200], load: [even], nvlink: [switched], pass: [forward], phase: [combine, dispatch]}
    mnnvl-two-sided:
      rows: 115
      error: 0.114
      spans: {domains: [1, 1], experts: [256, 256], experts_per_rank: [8, 128], gpu_sms: [152, 152], hbm_gbyte_s: [8000, 8000], hidden: [7168, 7168], nvlink_gbyte_s: [900, 900], ranks: [2, 32], ranks_per_domain: [2, 32], sms: [152, 152], tokens_per_rank: [1, 16384], top_k: [8, 8]}
      seen: {combine_dtype: [bf16, nvfp4], constants: [fitted], dispatch_dtype: [bf16, fp8, nvfp4], generation: [blackwell], gpu: [gb200], load: [even], nvlink: [switched], pass: [forward], phase: [combine, dispatch]}
    mscclpp:
      rows: 28
      error: 0.277
      spans: {bytes: [8192, 3221225472], domains: [1, 2], gpu_sms: [108, 132], gpus_per_nic: [1, 1], hbm_gbyte_s: [2039, 3350], nic_gbps: [200, 400], nvlink_gbyte_s: [300, 450], oversubscription: [1, 1], pcie_gbyte_s: [32, 64], ranks: [8, 16], ranks_per_domain: [8, 8]}
      seen: {algorithm: [default_allreduce_allpair_packet, default_allreduce_packet, default_allreduce_rsag_zero_copy, kernel0, kernel1, kernel2, kernel3], build: [test kernel], collective: [all_gather, all_reduce, all_to_all], constants: [fitted], generation: [ampere, hopper], gpu: [a100, h100], load: [even], network: [infiniband], nvlink: [switched], paths: [adaptive]}
    nccl:
      rows: 453
      error: 0.207
      spans: {bytes: [1024, 17179869184], domains: [1, 2], gpu_sms: [132, 152], gpus_per_nic: [1, 1], hbm_gbyte_s: [3350, 8000], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [2, 128], ranks_per_domain: [2, 72]}
      seen: {algorithm: [auto], build: [library], collective: [all_gather, all_reduce, all_to_all, reduce_scatter], constants: [fitted], generation: [blackwell, hopper], gpu: [b200, b300, gb200, h100, h200], load: [even], network: [infiniband], nvlink: [switched], paths: [adaptive]}
    nccl-ep-high-throughput:
      rows: 6
      error: 0.813
      spans: {domains: [1, 4], experts: [256, 256], experts_per_rank: [8, 32], gpu_sms: [148, 148], gpus_per_nic: [1, 1], hbm_gbyte_s: [7700, 7700], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [900, 900], oversubscription: [1, 1], ranks: [8, 32], ranks_per_domain: [8, 8], sms: [16, 16], tokens_per_rank: [4096, 4096], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [bf16], generation: [blackwell], gpu: [b200], load: [even], network: [infiniband], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    nccl-ep-low-latency:
      rows: 12
      error: 0.253
      spans: {domains: [1, 4], experts: [256, 256], experts_per_rank: [8, 32], gpu_sms: [132, 148], gpus_per_nic: [1, 1], hbm_gbyte_s: [3350, 7700], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [8, 32], ranks_per_domain: [8, 8], sms: [132, 148], tokens_per_rank: [128, 128], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [bf16], generation: [blackwell, hopper], gpu: [b200, h100], load: [even], network: [infiniband], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    pplx:
      rows: 6
      error: 0.302
      spans: {domains: [1, 4], experts: [256, 256], experts_per_rank: [8, 32], gpu_sms: [132, 132], gpus_per_nic: [1, 1], hbm_gbyte_s: [4800, 4800], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 450], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [8, 32], ranks_per_domain: [8, 8], tokens_per_rank: [128, 128], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [hopper], gpu: [h200], load: [even], network: [infiniband], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    pplx-efa:
      rows: 6
      error: 0.281
      spans: {domains: [1, 4], experts: [256, 256], experts_per_rank: [8, 32], gpu_sms: [132, 132], gpus_per_nic: [1, 1], hbm_gbyte_s: [4800, 4800], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 450], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [8, 32], ranks_per_domain: [8, 8], tokens_per_rank: [128, 128], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [hopper], gpu: [h200], load: [even], network: [efa], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    sglang:
      rows: 47
      error: 0.161
      spans: {bytes: [4096, 4194304], domains: [1, 1], gpu_sms: [132, 152], hbm_gbyte_s: [3350, 8000], nvlink_gbyte_s: [450, 900], ranks: [2, 8], ranks_per_domain: [2, 8]}
      seen: {algorithm: [auto], build: [library], collective: [all_reduce], constants: [fitted], generation: [blackwell, hopper], gpu: [b200, b300, gb200, gb300, h100], load: [even], nvlink: [switched]}
    trtllm:
      rows: 47
      error: 0.132
      spans: {bytes: [4096, 4194304], domains: [1, 1], gpu_sms: [132, 152], hbm_gbyte_s: [3350, 8000], nvlink_gbyte_s: [450, 900], ranks: [2, 8], ranks_per_domain: [2, 8]}
      seen: {algorithm: [auto], build: [library], collective: [all_reduce], constants: [fitted], generation: [blackwell, hopper], gpu: [b200, b300, gb200, gb300, h100], load: [even], nvlink: [switched]}
    trtllm-cutlass:
      rows: 77
      error: 0.207
      spans: {bf16_tflops: [989, 2500], experts_per_rank: [1, 64], fp4_tflops: [9000, 15000], fp8_tflops: [1978, 1978], gpu_sms: [132, 152], hbm_gbyte_s: [3350, 8000], hidden: [2048, 7168], intermediate: [768, 14336], tokens_per_rank: [1, 4096], top_k: [2, 8]}
      seen: {constants: [fitted], expert_dtype: [bf16, fp8, nvfp4], generation: [blackwell, hopper], gpu: [b200, b300, gb200, gb300, h100], load: [even], pass: [forward]}
    trtllm-deepgemm:
      rows: 44
      error: 0.111
      spans: {experts_per_rank: [4, 32], fp8_tflops: [4500, 5000], gpu_sms: [148, 152], hbm_gbyte_s: [7700, 8000], hidden: [2048, 7168], intermediate: [768, 3072], tokens_per_rank: [1, 4096], top_k: [6, 8]}
      seen: {constants: [fitted], expert_dtype: [fp8], generation: [blackwell], gpu: [b200, b300, gb200, gb300], load: [even], pass: [forward]}
    uccl-efa-low-latency:
      rows: 8
      error: 0.361
      spans: {domains: [2, 3], experts: [288, 288], experts_per_rank: [12, 18], gpu_sms: [132, 148], gpus_per_nic: [1, 1], hbm_gbyte_s: [4800, 7700], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [16, 24], ranks_per_domain: [8, 8], tokens_per_rank: [128, 128], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, h200], load: [even], network: [efa], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
    uccl-efa-normal:
      rows: 10
      error: 0.178
      spans: {domains: [1, 3], experts: [256, 288], experts_per_rank: [12, 32], gpu_sms: [132, 148], gpus_per_nic: [1, 1], hbm_gbyte_s: [4800, 7700], hidden: [7168, 7168], nic_gbps: [400, 400], nvlink_gbyte_s: [450, 900], oversubscription: [1, 1], pcie_gbyte_s: [64, 64], ranks: [8, 24], ranks_per_domain: [8, 8], sms: [24, 24], tokens_per_rank: [4096, 4096], top_k: [8, 8]}
      seen: {combine_dtype: [bf16], constants: [fitted], dispatch_dtype: [fp8], generation: [blackwell, hopper], gpu: [b200, h200], load: [even], network: [efa], nvlink: [switched], pass: [forward], paths: [adaptive], phase: [combine, dispatch]}
