# Fine-tuning on two nodes with one GPU each. The pods come from the runtime `torch`.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: summarise
  namespace: ml
spec:
  runtimeRef:
    name: torch
  trainer:
    image: registry.example/ml/pytorch-summarise:1.2.0
    command: [torchrun, finetune.py]
    numNodes: 2
    resourcesPerNode:
      limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
