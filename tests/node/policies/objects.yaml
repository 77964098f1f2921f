# Objects that an API server with no policies admits.
parameters:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: loose, namespace: default, labels: {limits: "yes"}}, data: {replicas: "4"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: tight, namespace: default, labels: {limits: "yes"}}, data: {replicas: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: local, namespace: default}, data: {kind: Job}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: local, namespace: own-parameter}, data: {kind: Pod}}
  - {apiVersion: example.com/v1, kind: Sweep, metadata: {name: model, namespace: default}, spec: {}}

submitted:
  - apiVersion: v1
    kind: Pod
    metadata: {name: plain}
    spec: &plain
      containers: [{name: main, image: "registry.example/train:1"}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: sized, labels: {team: vision}, annotations: {}}
    spec:
      hostNetwork: false
      nodeSelector: {}
      priorityClassName: ""
      serviceAccountName: trainer
      volumes: [{name: scratch}]
      initContainers: [{name: fetch, image: "busybox@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]
      containers:
        - name: main
          image: registry.example/train:latest
          args: []
          tty: false
          env: [{name: EMPTY, value: ""}, {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
          ports: [{containerPort: 80}]
          readinessProbe: {httpGet: {port: 80}, periodSeconds: 0}
          securityContext: {privileged: false, capabilities: {add: [IPC_LOCK]}}
          resources:
            limits: {cpu: 0.5, memory: 8192Mi, nvidia.com/gpu: 4, ephemeral-storage: 1000000}
            requests: {cpu: "0.0001", ephemeral-storage: 0.5Ki}
  - apiVersion: v1
    kind: Pod
    metadata: {name: privileged, labels: {team: speech}}
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      tolerations: [{operator: Exists}]
      volumes:
        - {name: host, hostPath: {path: /data}}
        - {name: keys, secret: {secretName: keys, optional: false}}
        - {name: data, persistentVolumeClaim: {claimName: data, readOnly: false}}
        - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
        - {name: claim, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1.5Gi}}}}}}
        - {name: driver, csi: {driver: a.example, readOnly: false}}
      containers:
        - name: main
          image: pytorch/pytorch
          ports: [{containerPort: 29500}]
          livenessProbe: {grpc: {port: 29500}}
          securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN]}}
          resources: {limits: {cpu: 2000m, memory: 16e9, nvidia.com/gpu: 8}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: once}
    spec: &job
      template: {spec: {<<: *plain, restartPolicy: Never}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: inherits}
    spec:
      parallelism: 2
      backoffLimit: 0
      template:
        metadata: {labels: {team: vision}}
        spec: {restartPolicy: Never, containers: [{name: main, image: "busybox:1", resources: {limits: {cpu: 1}}}]}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: indexed, labels: {team: other}}
    spec:
      <<: *job
      completions: 4
      completionMode: Indexed
      backoffLimitPerIndex: 1
      podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: serial}
    spec: {schedule: "@daily", concurrencyPolicy: Forbid, jobTemplate: {spec: *job}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: serve}
    spec: &selected
      selector: {matchLabels: {app: serve}}
      template: {metadata: {labels: {app: serve}}, spec: *plain}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: wide}, spec: {<<: *selected, replicas: 4, strategy: {type: Recreate}}}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: shards}, spec: {<<: *selected, replicas: 8}}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: idle}, spec: {<<: *selected, replicas: 0, updateStrategy: {type: RollingUpdate}}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: *selected}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: copies}, spec: *selected}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: lower, labels: {team: vision}}, data: {rate: "0.1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: upper}, data: {RATE: "0.1"}}
  - {apiVersion: v1, kind: Service, metadata: {name: inner}, spec: {ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: outer}, spec: {type: NodePort, ports: [{port: 80}]}}
  - {apiVersion: example.com/v1, kind: Sweep, metadata: {name: small}, spec: {parallel: null, limits: {cpu: "4"}}}
  - {apiVersion: example.com/v1, kind: Sweep, metadata: {name: large}, spec: {trials: 64, limits: {cpu: 1k}, stages: [{name: a}]}}

# Each is the `spec` of a Sweep of tests/rust/policies/sweeps.yaml.
sweeps:
  - {}
  - {parallel: 10}
  - {parallel: 11}
  - {parallel: 11, trials: 12}
  - {trials: 13}
  - {trials: 2}
  - {trials: 2, retry: {limit: 1, codes: [1]}}
  - {retry: {}}
  - {retry: null}
  - {algorithm: bayes}
  - {algorithm: bayes, metric: null}
  - {algorithm: bayes, metric: loss}
  - {metric: null}
  - {metric: é}
  - {early-stop: 9}
  - {early-stop: 10}
  - {namespace: ml}
  - {namespace: kube-system}
  - {tags: [1, 2], wanted: [2, 1]}
  - {tags: [1, 2], wanted: [1, 3]}
  - {timeout: 47h60m}
  - {timeout: 48h1s}
  - {start: "2020-01-01T00:00:00Z"}
  - {start: "2019-12-31T23:59:59Z"}
  - {day: "2024-06-01"}
  - {day: "2024-06-02"}
  - {surge: 4}
  - {surge: 5}
  - {surge: 50%}
  - {surge: half}
  - {limits: {cpu: 500m, memory: null}}
  - {limits: {memory: 1GB}}
  - {stages: [{name: a}, {name: b, weight: 1}]}
  - {stages: [{name: a, weight: 1.5}]}
  - {stages: [{name: a}, {name: a}]}
  - {stages: [{weight: 1}]}
