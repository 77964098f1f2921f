# Two ranks, one on each worker, which the launcher starts over SSH.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: allreduce
  namespace: ml
spec:
  slotsPerWorker: 1
  runPolicy:
    cleanPodPolicy: Running
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: launcher
              image: registry.example/ml/allreduce:3.1.0
              command: [mpirun, -np, "2", python, train.py]
              resources:
                limits: {cpu: 1, memory: 2Gi}
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            - name: worker
              image: registry.example/ml/allreduce:3.1.0
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
