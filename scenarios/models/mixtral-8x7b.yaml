# From the config.json of mistralai/Mixtral-8x7B-v0.1.
version: 1
hidden: 4096
experts: 8
top_k: 2
expert_intermediate: 14336
expert_dtype: bf16
