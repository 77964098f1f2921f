# A model's id is no label value. The job is stored, and no pod ever appears.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: finetune
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template:
        metadata:
          labels:
            model: meta-llama/Llama-3.1-8B
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              resources:
                limits: {cpu: 6, memory: 32Gi}
