# A site's .willrun.yaml: its Kubernetes version, one rule made stricter, and two policies of its own.
kubernetesVersion: "1.34"
rules:
  cpu/undetectable: error
policies:
  - name: gpu-ceiling
    expression: workload.gpus <= 16
    message: A job may hold 16 GPUs at most
  - name: team-label
    expression: has(object.metadata.labels) && 'team' in object.metadata.labels
    message: Give the job a `team` label, so that its cost can be booked
