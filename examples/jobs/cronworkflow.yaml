# Embeds the day's new documents, every night.
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: embed
  namespace: ml
spec:
  schedules: ["30 2 * * *"]
  workflowSpec:
    entrypoint: embed
    templates:
      - name: embed
        container:
          image: registry.example/embed:1.1
          resources:
            limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
