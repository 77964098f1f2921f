# AIBrix runs two Ray clusters, each a head and one worker.
apiVersion: orchestration.aibrix.ai/v1alpha1
kind: RayClusterFleet
metadata:
  name: chat
  namespace: ml
spec:
  replicas: 2
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      headGroupSpec:
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: head
                image: registry.example/chat-server:1.4
                resources:
                  limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
      workerGroupSpecs:
        - groupName: gpu
          replicas: 1
          minReplicas: 1
          maxReplicas: 1
          rayStartParams: {}
          template:
            spec:
              containers:
                - name: worker
                  image: registry.example/chat-server:1.4
                  resources:
                    limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
