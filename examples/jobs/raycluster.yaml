# A shared Ray cluster that grows from one GPU worker to four.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: workbench
  namespace: ml
spec:
  rayVersion: "2.56.0"
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams:
      num-cpus: "0" # keeps tasks off the head
    template:
      spec:
        containers:
          - name: ray
            image: rayproject/ray:2.56.0
            resources:
              limits: {cpu: 2, memory: 8Gi}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 1
      minReplicas: 1
      maxReplicas: 4
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.56.0-gpu
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
