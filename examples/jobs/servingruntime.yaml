# The server that a team's InferenceServices share. Each brings its own model and GPUs.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: team-server
  namespace: ml
spec:
  supportedModelFormats:
    - {name: onnx, autoSelect: true}
  containers:
    - name: kserve-container
      image: registry.example/model-server:2.1
      args: ["--name={{.Name}}", --model=/mnt/models]
      resources:
        limits: {cpu: 2, memory: 8Gi}
