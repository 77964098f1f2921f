# Collective training on two workers with one GPU each.
apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata:
  name: ocr
  namespace: ml
spec:
  paddleReplicaSpecs:
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: paddle
              image: registry.example/ml/ocr:2.6.1
              command: [python, -m, paddle.distributed.launch, train.py]
              resources:
                limits: {cpu: 6, memory: 32Gi, nvidia.com/gpu: 1}
