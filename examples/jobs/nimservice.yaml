# A NIM that reads its model from a NIMCache.
apiVersion: apps.nvidia.com/v1alpha1
kind: NIMService
metadata:
  name: chat
  namespace: ml
spec:
  image:
    repository: registry.example/nim/chat
    tag: "1.4"
  authSecret: ngc-api
  storage:
    nimCache: {name: chat}
  replicas: 2
  resources:
    limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
