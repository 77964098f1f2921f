# Rebuilds the training set every night, on as many executors as it needs.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata:
  name: nightly-dataset
  namespace: ml
spec:
  schedule: "30 2 * * *"
  concurrencyPolicy: Forbid
  template:
    type: Scala
    mode: cluster
    image: spark:3.5.3
    sparkVersion: 3.5.3
    mainClass: example.BuildDataset
    mainApplicationFile: local:///opt/jobs/dataset.jar
    dynamicAllocation: {enabled: true, minExecutors: 1, maxExecutors: 4}
    driver:
      cores: 1
      memory: 2g
      serviceAccount: spark
    executor:
      cores: 2
      memory: 4g
