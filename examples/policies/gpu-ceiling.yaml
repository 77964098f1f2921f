# A config. `maxGpus` counts what an autoscaler may add, and `gpus` only what starts.
policies:
  - name: gpu-ceiling
    expression: workload.maxGpus <= 64
    message: A job may hold 64 GPUs at most
    help: Lower the replicas, or their ceiling
