# A leader and a worker that form one model server, and scale together.
apiVersion: grove.io/v1alpha1
kind: PodCliqueSet
metadata:
  name: chat
  namespace: ml
spec:
  replicas: 1
  template:
    cliques:
      - name: leader
        spec:
          roleName: leader
          replicas: 1
          podSpec:
            containers:
              - name: server
                image: registry.example/chat-server:1.4
                args: [serve]
                resources:
                  limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
      - name: worker
        spec:
          roleName: worker
          replicas: 1
          podSpec:
            containers:
              - name: server
                image: registry.example/chat-server:1.4
                args: [join]
                resources:
                  limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
    podCliqueScalingGroups:
      - {name: server, cliqueNames: [leader, worker], replicas: 2}
