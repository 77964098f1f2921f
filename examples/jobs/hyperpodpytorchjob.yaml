# Two nodes that train together under SageMaker HyperPod's operator.
apiVersion: sagemaker.amazonaws.com/v1
kind: HyperPodPyTorchJob
metadata:
  name: tune
  namespace: ml
spec:
  nprocPerNode: "1"
  replicaSpecs:
    - name: nodes
      replicas: 2
      template:
        spec:
          containers:
            - name: train
              image: registry.example/tune:2.1
              args: [train, --epochs=3]
              resources:
                limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
              volumeMounts:
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - name: shm
              emptyDir: {medium: Memory}
