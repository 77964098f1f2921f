# A Knative Service that scales from zero to four replicas.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: embed
  namespace: ml
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/max-scale: "4"
    spec:
      containerConcurrency: 8
      containers:
        - image: registry.example/embed-server:1.4
          ports:
            - containerPort: 8080
          resources:
            limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
