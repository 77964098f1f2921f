# A scheduler, a parameter server and two workers with one GPU each.
apiVersion: kubeflow.org/v1
kind: MXJob
metadata:
  name: resnet
  namespace: ml
spec:
  jobMode: MXTrain
  mxReplicaSpecs:
    Scheduler:
      replicas: 1
      template:
        spec:
          containers:
            - name: mxnet
              image: registry.example/ml/mxnet-resnet:1.9.1
              command: [python, train.py, --kv-store, dist_sync]
              resources:
                limits: {cpu: 1, memory: 2Gi}
    Server:
      replicas: 1
      template:
        spec:
          containers:
            - name: mxnet
              image: registry.example/ml/mxnet-resnet:1.9.1
              command: [python, train.py, --kv-store, dist_sync]
              resources:
                limits: {cpu: 4, memory: 8Gi}
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            - name: mxnet
              image: registry.example/ml/mxnet-resnet:1.9.1
              command: [python, train.py, --kv-store, dist_sync]
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
