# Keeps a copy of the model's weights on the disk of every node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: weights-cache
  namespace: ml
spec:
  selector:
    matchLabels: {app: weights-cache}
  template:
    metadata:
      labels: {app: weights-cache}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: sync
          image: registry.example/weights-sync:2.1
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          volumeMounts:
            - {name: cache, mountPath: /cache}
      volumes:
        - name: cache
          hostPath: {path: /mnt/weights, type: DirectoryOrCreate}
