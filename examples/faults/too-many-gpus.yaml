# A p3.16xlarge has 8 GPUs. The selector is enough to tell, with no cluster facts.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: bert
  namespace: ml
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          nodeSelector:
            node.kubernetes.io/instance-type: p3.16xlarge
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              resources:
                limits: {cpu: 48, memory: 400Gi, nvidia.com/gpu: 8}
              volumeMounts: [{name: shm, mountPath: /dev/shm}]
          volumes: [{name: shm, emptyDir: {medium: Memory}}]
    Worker:
      replicas: 3
      template:
        spec:
          nodeSelector:
            node.kubernetes.io/instance-type: p3.16xlarge
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              resources:
                limits: {cpu: 48, memory: 400Gi, nvidia.com/gpu: 9}
              volumeMounts: [{name: shm, mountPath: /dev/shm}]
          volumes: [{name: shm, emptyDir: {medium: Memory}}]
