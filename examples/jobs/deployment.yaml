# Two model servers. An update replaces one at a time, and so needs no spare GPU.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranker
  namespace: ml
spec:
  replicas: 2
  selector:
    matchLabels: {app: ranker}
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels: {app: ranker}
    spec:
      containers:
        - name: server
          image: tensorflow/serving:2.17.0-gpu
          env:
            - {name: MODEL_NAME, value: ranker}
          ports:
            - {name: http, containerPort: 8501}
          readinessProbe:
            httpGet: {path: /v1/models/ranker, port: http}
          resources:
            limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}
