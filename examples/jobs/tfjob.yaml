# A parameter server and two workers with one GPU each.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: ranker
  namespace: ml
spec:
  tfReplicaSpecs:
    PS:
      replicas: 1
      restartPolicy: Never
      template:
        spec:
          containers:
            - name: tensorflow
              image: tensorflow/tensorflow:2.17.0
              command: [python, train.py]
              resources:
                limits: {cpu: 2, memory: 8Gi}
    Worker:
      replicas: 2
      restartPolicy: Never
      template:
        spec:
          containers:
            - name: tensorflow
              image: tensorflow/tensorflow:2.17.0-gpu
              command: [python, train.py]
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
