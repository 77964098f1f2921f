# A Kubeflow notebook with one GPU.
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: lab
  namespace: ml
spec:
  template:
    spec:
      containers:
        - name: lab
          image: registry.example/lab:4.2
          resources:
            limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
