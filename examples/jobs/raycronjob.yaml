# Rebuilds a feature table every night. KubeRay runs this kind only with its RayCronJob gate on.
apiVersion: ray.io/v1
kind: RayCronJob
metadata:
  name: features
  namespace: ml
spec:
  schedule: "30 2 * * *"
  timeZone: Europe/Lisbon
  jobTemplate:
    entrypoint: python build_features.py
    shutdownAfterJobFinishes: true
    rayClusterSpec:
      rayVersion: "2.56.0"
      headGroupSpec:
        template:
          spec:
            containers:
              - name: ray
                image: rayproject/ray:2.56.0
                resources:
                  limits: {cpu: 2, memory: 8Gi}
      workerGroupSpecs:
        - groupName: cpu
          replicas: 2
          template:
            spec:
              containers:
                - name: ray
                  image: rayproject/ray:2.56.0
                  resources:
                    limits: {cpu: 4, memory: 16Gi}
