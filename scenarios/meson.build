names = [
  'cheapest-decode', 'decode-step', 'deepseek-v3-decode', 'deepseek-v3-prefill', 'degraded-link',
  'kimi-k2-replicas', 'prefill-step', 'qwen3-h200-or-gb200', 'routing-study', 'training-step',
]
presets += {'scenarios': names}
names = ['deepseek-v3', 'gpt-oss-120b', 'kimi-k2', 'mixtral-8x7b', 'qwen3-235b-a22b']
presets += {'scenarios/models': names}
