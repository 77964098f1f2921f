apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-train
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        node.kubernetes.io/instance-type: {{ .Values.machine }}
      containers:
        - name: train
          image: registry.example.com/train:1.0
          resources:
            limits:
              cpu: 32
              memory: 128Gi
              nvidia.com/gpu: {{ .Values.gpus }}
