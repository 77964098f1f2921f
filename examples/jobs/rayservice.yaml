# A Ray Serve application whose GPU workers follow the load.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: summarise
  namespace: ml
spec:
  serveConfigV2: |
    applications:
      - name: summarise
        import_path: summarise:app
        route_prefix: /
  rayClusterConfig:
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
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 3
        template:
          spec:
            containers:
              - name: ray
                image: rayproject/ray:2.56.0-gpu
                resources:
                  limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
