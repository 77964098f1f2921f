# AIBrix runs one set of roles: a server for prefill, and two for decode.
apiVersion: orchestration.aibrix.ai/v1alpha1
kind: StormService
metadata:
  name: chat
  namespace: ml
spec:
  replicas: 1
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      roles:
        - name: prefill
          replicas: 1
          template:
            spec:
              containers:
                - name: server
                  image: registry.example/chat-server:1.4
                  args: [prefill]
                  resources:
                    limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
        - name: decode
          replicas: 2
          template:
            spec:
              containers:
                - name: server
                  image: registry.example/chat-server:1.4
                  args: [decode]
                  resources:
                    limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
