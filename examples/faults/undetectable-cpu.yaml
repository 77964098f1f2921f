# kubectl accepts this. The autoscaler then finds no CPU count for the workers, and exits.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tuning
  namespace: ml
spec:
  rayVersion: "2.56.0"
  enableInTreeAutoscaling: true
  headGroupSpec:
    template:
      spec:
        containers:
          - name: ray
            image: rayproject/ray:2.56.0
            resources:
              limits: {cpu: 2, memory: 8Gi}
  workerGroupSpecs:
    - groupName: trials
      minReplicas: 0
      maxReplicas: 8
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.56.0
              resources:
                limits: {memory: 16Gi}
