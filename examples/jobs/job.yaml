# Batch inference over eight shards, four at a time.
apiVersion: batch/v1
kind: Job
metadata:
  name: embed
  namespace: ml
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: embed
          image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
          command: [python, embed.py]
          resources:
            limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}
