# One training run, on a machine type of its choice.
apiVersion: v1
kind: Pod
metadata:
  name: wide-deep
  namespace: ml
spec:
  restartPolicy: Never
  nodeSelector:
    node.kubernetes.io/instance-type: m5.4xlarge
  containers:
    - name: train
      image: tensorflow/tensorflow:2.17.0
      command: [python, train.py]
      resources:
        limits: {cpu: 14, memory: 16Gi}
