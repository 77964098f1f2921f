# A router that starts after the model server, which spans two pods.
apiVersion: workloads.x-k8s.io/v1alpha2
kind: RoleBasedGroup
metadata:
  name: chat
  namespace: ml
spec:
  roles:
    - name: router
      replicas: 1
      dependencies: [decode]
      standalonePattern:
        template:
          spec:
            containers:
              - name: router
                image: registry.example/router:0.9
                resources:
                  limits: {cpu: 2, memory: 4Gi}
    - name: decode
      replicas: 1
      leaderWorkerPattern:
        size: 2
        template:
          spec:
            containers:
              - name: server
                image: registry.example/chat-server:1.4
                resources:
                  limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
