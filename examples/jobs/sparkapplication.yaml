# Feature extraction on four executors. Sizes are the JVM's: 8g, not 8Gi.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: features
  namespace: ml
spec:
  type: Python
  mode: cluster
  image: spark:3.5.3-python3
  sparkVersion: 3.5.3
  mainApplicationFile: local:///opt/jobs/features.py
  driver:
    cores: 1
    memory: 2g
    serviceAccount: spark
  executor:
    instances: 4
    cores: 2
    memory: 8g
