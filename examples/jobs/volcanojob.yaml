# Four PyTorch ranks that Volcano starts together, or not at all.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: resnet
  namespace: ml
spec:
  schedulerName: volcano
  plugins:
    pytorch: [--master=master, --worker=worker, --port=23456]
  policies:
    - event: PodEvicted
      action: RestartJob
  tasks:
    - name: master
      replicas: 1
      policies:
        - event: TaskCompleted
          action: CompleteJob
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: train
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              command: [python, train.py]
              resources:
                limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
    - name: worker
      replicas: 3
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: train
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              command: [python, train.py]
              resources:
                limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
