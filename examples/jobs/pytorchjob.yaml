# Data-parallel fine-tuning on four pods with one GPU each.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: bert
  namespace: ml
  labels:
    team: language
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              command: [torchrun, finetune.py]
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
    Worker:
      replicas: 3
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              command: [torchrun, finetune.py]
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
