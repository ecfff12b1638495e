# From the config.json of moonshotai/Kimi-K2-Instruct.
version: 1
hidden: 7168
experts: 384
top_k: 8
expert_intermediate: 2048
expert_dtype: fp8
