# A step that workflows of this namespace can call.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: evaluate
  namespace: ml
spec:
  templates:
    - name: evaluate
      inputs:
        parameters:
          - name: model
      container:
        image: registry.example/evaluate:1.0
        args: [evaluate, "{{inputs.parameters.model}}"]
        resources:
          limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
