# From the config.json of openai/gpt-oss-120b.
version: 1
hidden: 2880
experts: 128
top_k: 4
expert_intermediate: 2880
expert_dtype: mxfp4
expert_bias: true
moe_layers: 36
vocabulary: 201088
attention:
  gqa: {layers: 18, heads: 64, kv_heads: 8, head_dim: 64}
  sliding: {layers: 18, heads: 64, kv_heads: 8, head_dim: 64, window: 128}
