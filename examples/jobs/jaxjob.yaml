# Four equal processes; the first coordinates the others.
apiVersion: kubeflow.org/v1
kind: JAXJob
metadata:
  name: diffusion
  namespace: ml
spec:
  jaxReplicaSpecs:
    Worker:
      replicas: 4
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: jax
              image: registry.example/ml/jax-diffusion:0.9.2
              command: [python, train.py]
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
