# Gradient boosting over four shards; the master also tracks the workers.
apiVersion: kubeflow.org/v1
kind: XGBoostJob
metadata:
  name: churn
  namespace: ml
spec:
  xgbReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          containers:
            - name: xgboost
              image: registry.example/ml/churn:1.4.0
              command: [python, boost.py]
              resources:
                limits: {cpu: 8, memory: 24Gi}
    Worker:
      replicas: 3
      template:
        spec:
          containers:
            - name: xgboost
              image: registry.example/ml/churn:1.4.0
              command: [python, boost.py]
              resources:
                limits: {cpu: 8, memory: 24Gi}
