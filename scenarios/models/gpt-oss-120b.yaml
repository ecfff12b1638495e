# From the config.json of openai/gpt-oss-120b.
version: 1
hidden: 2880
experts: 128
top_k: 4
expert_intermediate: 2880
expert_dtype: mxfp4
