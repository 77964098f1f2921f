# A Job and its settings, which are created only once Kueue admits them.
apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata:
  name: score
  namespace: ml
spec:
  components:
    - template:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: score}
        spec:
          parallelism: 2
          completions: 2
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: score
                  image: registry.example/score:3.0
                  envFrom:
                    - configMapRef: {name: score}
                  resources:
                    limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
    - template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: score}
        data: {BATCH_SIZE: "64"}
