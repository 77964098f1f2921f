baseline: known.json
policies:
  - {name: gpu-ceiling, expression: workload.gpus <= 4, message: A job may hold 4 GPUs at most}
