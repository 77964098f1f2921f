# Elastic training as Arena sends it: it starts with two workers, and may grow to eight.
apiVersion: kai.alibabacloud.com/v1alpha1
kind: TrainingJob
metadata:
  name: speech
  namespace: ml
  labels:
    app: etjob
    release: speech
    createdBy: etjob
spec:
  etReplicaSpecs:
    launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: et
              image: registry.example/ml/speech:2.2.0
              command: [horovodrun, -np, "2", --min-np, "1", --max-np, "8", python, train.py]
              resources:
                limits: {cpu: 1, memory: 2Gi}
    worker:
      replicas: 2
      minReplicas: 1
      maxReplicas: 8
      template:
        spec:
          containers:
            - name: et
              image: registry.example/ml/speech:2.2.0
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
