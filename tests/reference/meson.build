sources = files(
  'contracts/deepep_test.cpp', 'contracts/flashinfer_test.cpp', 'contracts/mega_moe_test.cpp',
  'contracts/mindspeed_test.cpp', 'contracts/mscclpp_test.cpp', 'contracts/nccl_ep_test.cpp',
  'contracts/nvlink_one_sided_test.cpp',
  'contracts/requirements_test.cpp', 'contracts/routing_test.cpp', 'digest_test.cpp', 'draw_test.cpp',
  'exchange_test.cpp', 'kernels_test.cpp', 'moe_layer_test.cpp', 'sum_test.cpp',
)
