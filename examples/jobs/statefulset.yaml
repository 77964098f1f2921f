# Three shards of a vector index, each with a disk of its own.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vector-index
  namespace: ml
spec:
  serviceName: vector-index
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: vector-index}
  template:
    metadata:
      labels: {app: vector-index}
    spec:
      containers:
        - name: index
          image: registry.example/vector-index:1.4
          ports:
            - {name: grpc, containerPort: 6334}
          resources:
            limits: {cpu: 4, memory: 24Gi}
          volumeMounts:
            - {name: shards, mountPath: /var/lib/index}
  volumeClaimTemplates:
    - metadata:
        name: shards
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 200Gi}
