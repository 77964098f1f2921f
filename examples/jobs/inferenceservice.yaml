# A model that KServe lays over a runtime, and scales between one and four replicas.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: chat
  namespace: ml
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    minReplicas: 1
    maxReplicas: 4
    model:
      modelFormat:
        name: huggingface
      storageUri: s3://models/chat
      resources:
        requests: {cpu: 6, memory: 24Gi}
        limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
