# Two copies of a model server, each spread over a leader and one worker.
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: chat
  namespace: ml
spec:
  replicas: 2
  leaderWorkerTemplate:
    size: 2
    leaderTemplate:
      spec:
        containers:
          - name: leader
            image: registry.example/chat-server:1.4
            args: [serve, --port=8080]
            ports:
              - containerPort: 8080
            resources:
              limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
    workerTemplate:
      spec:
        containers:
          - name: worker
            image: registry.example/chat-server:1.4
            args: [join, --leader=$(LWS_LEADER_ADDRESS)]
            resources:
              limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
