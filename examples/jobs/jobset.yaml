# A driver and four workers that start together. The set ends when the driver does.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: rollout
  namespace: ml
spec:
  coordinator:
    replicatedJob: driver
  successPolicy:
    operator: All
    targetReplicatedJobs: [driver]
  failurePolicy:
    maxRestarts: 3
  replicatedJobs:
    - name: driver
      template:
        spec:
          parallelism: 1
          completions: 1
          template:
            spec:
              containers:
                - name: driver
                  image: registry.example/ml/rollout:1.7.0
                  command: [python, drive.py]
                  resources:
                    limits: {cpu: 2, memory: 8Gi}
    - name: workers
      template:
        spec:
          parallelism: 4
          completions: 4
          template:
            spec:
              containers:
                - name: worker
                  image: registry.example/ml/rollout:1.7.0
                  command: [python, work.py]
                  resources:
                    limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
