# Two steps in turn: one prepares the data, and the next trains on a GPU.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: tune-
  namespace: ml
spec:
  entrypoint: pipeline
  arguments:
    parameters:
      - {name: dataset, value: tickets}
      - {name: gpus, value: "1"}
  templates:
    - name: pipeline
      dag:
        tasks:
          - {name: prepare, template: prepare}
          - {name: train, template: train, dependencies: [prepare]}
    - name: prepare
      container:
        image: registry.example/prepare:1.2
        args: [prepare, "{{workflow.parameters.dataset}}"]
        resources:
          limits: {cpu: 2, memory: 8Gi}
    - name: train
      podSpecPatch: |
        containers:
          - name: main
            resources:
              limits: {nvidia.com/gpu: "{{workflow.parameters.gpus}}"}
      container:
        image: registry.example/tune:2.1
        args: [train, "--run={{workflow.name}}"]
        resources:
          limits: {cpu: 6, memory: 48Gi}
