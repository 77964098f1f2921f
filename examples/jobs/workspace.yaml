# KAITO starts a machine of this type, and runs the template on it.
apiVersion: kaito.sh/v1beta1
kind: Workspace
metadata:
  name: chat
  namespace: ml
resource:
  instanceType: g6.4xlarge
  labelSelector:
    matchLabels: {apps: chat}
inference:
  template:
    spec:
      containers:
        - name: server
          image: registry.example/chat-server:1.4
          resources:
            limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
