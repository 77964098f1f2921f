# Two NIMs that are started and stopped together.
apiVersion: apps.nvidia.com/v1alpha1
kind: NIMPipeline
metadata:
  name: search
  namespace: ml
spec:
  services:
    - name: embed
      enabled: true
      spec:
        image: {repository: registry.example/nim/embed, tag: "1.4"}
        authSecret: ngc-api
        storage:
          nimCache: {name: embed}
        resources:
          limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
    - name: rerank
      enabled: true
      spec:
        image: {repository: registry.example/nim/rerank, tag: "1.4"}
        authSecret: ngc-api
        storage:
          nimCache: {name: rerank}
        resources:
          limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
