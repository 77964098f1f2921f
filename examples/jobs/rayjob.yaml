# Batch inference on a cluster that lives only as long as the job.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: embed-corpus
  namespace: ml
spec:
  entrypoint: python embed.py --shards 64
  runtimeEnvYAML: |
    pip: [sentence-transformers]
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.56.0"
    headGroupSpec:
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.56.0
              resources:
                limits: {cpu: 2, memory: 8Gi}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 2
        template:
          spec:
            containers:
              - name: ray
                image: rayproject/ray:2.56.0-gpu
                resources:
                  limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
