version: 1
hidden: 4096
latent: 2048
experts: 16
top_k: 2
expert_intermediate: 1024
expert_dtype: fp8
gated: true
groups: 4
top_groups: 2
moe_layers: 2
dense_layers: 2
dense_intermediate: 8192
shared_experts: 1
shared_intermediate: 2048
vocabulary: 32000
tied_embeddings: false
dtype: bf16
attention:
  gqa: {layers: 1, heads: 32, kv_heads: 8, head_dim: 128, value_dim: 128, output_gate: true}
  sliding: {layers: 1, heads: 32, kv_heads: 8, window: 128}
  mla: {layers: 1, heads: 32, head_dim: 128, query_rank: 1536, kv_rank: 512, rope_dim: 64}
  linear: {layers: 1, heads: 32, head_dim: 128}
