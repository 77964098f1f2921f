# The Worker's image was left over from another job.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: bert
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              resources:
                limits: {cpu: 6, memory: 32Gi}
    Worker:
      replicas: 3
      template:
        spec:
          containers:
            - name: pytorch
              image: tensorflow/tensorflow:2.17.0-gpu
              resources:
                limits: {cpu: 6, memory: 32Gi}
