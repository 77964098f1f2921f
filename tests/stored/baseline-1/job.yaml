apiVersion: batch/v1
kind: Job
metadata: {name: embed, namespace: ml}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example/embed:1
          resources:
            limits: {cpu: 4, memory: 16GiB, nvidia.com/gpu: 8}
