# Two replicas of a language model, under KServe's preset for vLLM.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: chat
  namespace: ml
spec:
  model:
    uri: hf://acme/chat
  replicas: 2
  template:
    containers:
      - name: main
        resources:
          requests: {cpu: 6, memory: 24Gi}
          limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
