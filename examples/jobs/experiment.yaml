# Twelve trials of a learning rate, two at a time.
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: rates
  namespace: ml
spec:
  objective: {type: minimize, objectiveMetricName: loss}
  algorithm: {algorithmName: random}
  parallelTrialCount: 2
  maxTrialCount: 12
  parameters:
    - name: rate
      parameterType: double
      feasibleSpace: {min: "0.0001", max: "0.01"}
  trialTemplate:
    primaryContainerName: train
    trialParameters:
      - {name: rate, reference: rate}
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: train
                image: registry.example/tune:2.1
                args: [train, "--rate=${trialParameters.rate}"]
                resources:
                  limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
