# From the config.json of deepseek-ai/DeepSeek-V3.
version: 1
hidden: 7168
experts: 256
top_k: 8
expert_intermediate: 2048
expert_dtype: fp8
groups: 8
top_groups: 4
