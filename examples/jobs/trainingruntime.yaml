# A team's own JAX runtime, which only jobs in its namespace can use.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: jax
  namespace: ml
spec:
  mlPolicy:
    numNodes: 1
    jax: {}
  template:
    spec:
      replicatedJobs:
        - name: node
          template:
            metadata:
              labels:
                trainer.kubeflow.org/trainjob-ancestor-step: trainer
            spec:
              template:
                spec:
                  containers:
                    - name: node
                      image: registry.example/ml/jax-base:0.9.2
                      resources:
                        limits: {cpu: 2, memory: 8Gi}
