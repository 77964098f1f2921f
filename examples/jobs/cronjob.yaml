# Scores the newest checkpoint each weekday night.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-eval
  namespace: ml
spec:
  schedule: 30 2 * * 1-5
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      ttlSecondsAfterFinished: 86400
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: evaluate
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              command: [python, evaluate.py, /checkpoints/latest]
              resources:
                limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}
              volumeMounts:
                - {name: checkpoints, mountPath: /checkpoints, readOnly: true}
          volumes:
            - name: checkpoints
              persistentVolumeClaim: {claimName: checkpoints}
