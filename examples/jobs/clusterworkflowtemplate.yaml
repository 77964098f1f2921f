# A step that any workflow can call. It creates a Job, and waits for it.
apiVersion: argoproj.io/v1alpha1
kind: ClusterWorkflowTemplate
metadata:
  name: score
spec:
  templates:
    - name: score
      inputs:
        parameters:
          - {name: shards, default: "2"}
      resource:
        action: create
        successCondition: status.conditions.0.type == Complete
        manifest: |
          apiVersion: batch/v1
          kind: Job
          metadata: {generateName: score-}
          spec:
            parallelism: {{inputs.parameters.shards}}
            template:
              spec:
                restartPolicy: Never
                containers:
                  - name: score
                    image: registry.example/score:3.0
                    resources:
                      limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
