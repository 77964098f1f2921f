policies:
  - name: gpu-ceiling
    expression: workload.gpus <= 16
    message: A job may hold 16 GPUs at most
