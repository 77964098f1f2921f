# Parts that are mostly valid on their own. A case lays a few over a plain object, where they may clash.
metadata:
  - labels: {team: speech, example.com/run: r-17, empty: ""}
  - annotations: {Example.com/note: any text, note: ""}
  - {name: null, generateName: train-}
  - finalizers: [example.com/cleanup, orphan]
  - ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: parent, uid: "1", controller: true}
      - {apiVersion: v1, kind: ConfigMap, name: other, uid: "2", controller: false}

podMetadata:
  - labels: {tier: gpu, example.com/run: r-17}
  - annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}
  - annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}
  - annotations: {container.seccomp.security.alpha.kubernetes.io/main: localhost/profiles/a.json}
  - annotations: {container.apparmor.security.beta.kubernetes.io/main: localhost/deny}
  - annotations: {scheduler.alpha.kubernetes.io/critical-pod: "", scheduler.alpha.kubernetes.io/tolerations: "[]"}
  - finalizers: [example.com/cleanup]

container:
  - {imagePullPolicy: Always, terminationMessagePolicy: File, command: [python], args: [train.py], workingDir: /work}
  - resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: 2, memory: 2Gi}}
  - resources: {requests: {ephemeral-storage: 1Gi, nvidia.com/gpu: 2}, limits: {nvidia.com/gpu: 2}}
  - resources: {limits: {cpu: 2, aws.amazon.com/neuron: 1, example.kubernetes.io/share: 500m}}
  - resources: {requests: {hugepages-2Mi: 1Gi}, limits: {memory: 1Gi, hugepages-2Mi: 1Gi}}
  - resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]
  - env: [{name: EPOCHS, value: "3"}, {name: PATH, value: /bin}, {name: PATH, value: "$(PATH):/opt"}]
  - env: [{name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]
  - env: [{name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}]
  - env: [{name: RAM, valueFrom: {resourceFieldRef: {containerName: main, resource: limits.memory, divisor: 1Mi}}}]
  - env: [{name: CORES, valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: 1m}}}]
  - env:
      - {name: TOKEN, valueFrom: {secretKeyRef: {name: hub, key: token, optional: true}}}
      - {name: RATE, valueFrom: {configMapKeyRef: {name: settings, key: rate.txt}}}
  - envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: hub}}]
  - ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: dist, containerPort: 29500}]
  - ports:
      - {containerPort: 53, hostPort: 53, hostIP: 192.0.2.1, protocol: UDP}
      - {containerPort: 53, hostPort: 53, hostIP: 192.0.2.2, protocol: UDP}
  - livenessProbe:
      httpGet: {path: /, port: 8080, scheme: HTTP, httpHeaders: [{name: X-Key, value: a}]}
      initialDelaySeconds: 5
      successThreshold: 1
      terminationGracePeriodSeconds: 10
  - readinessProbe: {tcpSocket: {port: http}, periodSeconds: 5, successThreshold: 2, timeoutSeconds: 1}
  - startupProbe: {exec: {command: [ls]}, failureThreshold: 30}
  - livenessProbe: {grpc: {port: 9000, service: health}}
  - lifecycle: {postStart: {exec: {command: [ls]}}, preStop: {sleep: {seconds: 20}}}
  - lifecycle: {postStart: {tcpSocket: {port: 80}}, preStop: {httpGet: {port: http}}}
  - securityContext: {runAsUser: 1000, runAsGroup: 1000, runAsNonRoot: true, readOnlyRootFilesystem: true}
  - securityContext: {privileged: false, allowPrivilegeEscalation: false, capabilities: {add: [IPC_LOCK], drop: [ALL]}}
  - securityContext: {privileged: true, procMount: Default, seLinuxOptions: {level: s0}}
  - securityContext: {seccompProfile: {type: Localhost, localhostProfile: profiles/a.json}}
  - securityContext: {appArmorProfile: {type: Localhost, localhostProfile: deny}}
  - securityContext: {windowsOptions: {runAsUserName: 'CORP\svc', gmsaCredentialSpecName: creds, hostProcess: false}}
  - volumeMounts: [{name: data, mountPath: /data, subPath: v1}, {name: data, mountPath: /logs, subPathExpr: $(POD)}]
  - volumeMounts: [{name: data, mountPath: /ro, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: None}]
  - volumeDevices: [{name: data, devicePath: /dev/xvda}]
  - volumeMounts: [{name: extra, mountPath: /extra, subPath: a}]
  - {restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]}

pod:
  - containers: [{name: logs, image: logs:1, ports: [{name: http, containerPort: 8080, hostPort: 8080}]}]
  - initContainers: [{name: fetch, image: fetch:1, resources: {requests: {cpu: 1}}}]
  - initContainers: [{name: proxy, image: proxy:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 80}}}]
  - {serviceAccountName: trainer, serviceAccount: trainer, nodeName: node-1, schedulerName: volcano}
  - {priorityClassName: high, runtimeClassName: nvidia}
  - {preemptionPolicy: PreemptLowerPriority, priority: 0}
  - {terminationGracePeriodSeconds: 25, imagePullSecrets: [{name: registry}, {name: mirror}]}
  - activeDeadlineSeconds: 3600
  - nodeSelector: {kubernetes.io/arch: amd64, pool: gpu}
  - {hostname: worker-0, subdomain: workers, setHostnameAsFQDN: true}
  - hostAliases: [{ip: 192.0.2.7, hostnames: [store, store.example]}, {ip: "2001:db8::1", hostnames: [hub]}]
  - dnsPolicy: None
    dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3], searches: [ml.svc, example.], options: [{name: ndots}]}
  - {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}
  - {hostPID: true, hostIPC: true, shareProcessNamespace: false}
  - {hostUsers: false, shareProcessNamespace: true}
  - os: {name: linux}
  - {os: {name: linux}, containers: [{name: stopped, image: stopped:1, lifecycle: {stopSignal: SIGUSR1}}]}
  - hostnameOverride: worker.example
  - overhead: {cpu: 100m, memory: 64Mi}
  - ephemeralContainers: [{name: debug, image: debug:1}]
  - volumes: [{name: settings, emptyDir: {}}]
    containers:
      - name: reader
        image: reader:1
        env: [{name: RATE, valueFrom: {fileKeyRef: {volumeName: settings, path: run.env, key: RATE}}}]
  - os: {name: windows}
  - {hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true, gmsaCredentialSpec: "{}"}}}
  - securityContext: {runAsUser: 0, runAsGroup: 0, fsGroup: 100, supplementalGroups: [44], fsGroupChangePolicy: Always}
  - securityContext: {supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive}
  - securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Unconfined}}
  - securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel.shmmax, value: "1"}]}
  - {readinessGates: [{conditionType: example.com/warm}], schedulingGates: [{name: example.com/quota}, {name: data}]}
  - resources: {requests: {cpu: 2, memory: 2Gi}, limits: {cpu: 4, memory: 4Gi}}
  - resources: {limits: {cpu: 2, memory: 4Gi, hugepages-2Mi: 1Gi}}
  - resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}, {name: nic, resourceClaimName: shared}]
    containers:
      - name: user
        image: user:1
        resources: {claims: [{name: gpu, request: first}, {name: gpu, request: second}, {name: nic}]}
  - tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      - {key: pool, operator: Equal, value: gpu, effect: NoExecute, tolerationSeconds: 60}
  - affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{key: pool, operator: In, values: [gpu]}, {key: gpus, operator: Gt, values: ["4"]}]
            - matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
  - affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 10
            preference: {matchExpressions: [{key: spot, operator: Exists}, {key: pool, operator: In, values: [a]}]}
  - affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector: {matchLabels: {role: worker}, matchExpressions: [{key: tier, operator: In, values: [gpu]}]}
            namespaces: [ml]
            matchLabelKeys: [app]
            mismatchLabelKeys: [run]
  - affinity:
      podAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm: {topologyKey: zone, labelSelector: {}, namespaceSelector: {matchLabels: {team: speech}}}
  - topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: zone
        whenUnsatisfiable: DoNotSchedule
        minDomains: 2
        labelSelector: {matchLabels: {role: worker}}
        matchLabelKeys: [app]
      - maxSkew: 2
        topologyKey: zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector: {matchExpressions: [{key: role, operator: DoesNotExist}]}
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Ignore

volume:
  - emptyDir: {medium: Memory, sizeLimit: 1Gi}
  - hostPath: {path: /mnt/data, type: Directory}
  - persistentVolumeClaim: {claimName: data, readOnly: true}
  - nfs: {server: store, path: /export}
  - csi: {driver: s3.csi.example, nodePublishSecretRef: {name: keys}, volumeAttributes: {bucket: data}}
  - configMap: {name: code, defaultMode: 493, items: [{key: a, path: a.py, mode: 420}, {key: b, path: lib/b.py}]}
  - secret: {secretName: hub, defaultMode: 256, items: [{key: token, path: token}]}
  - downwardAPI:
      defaultMode: 420
      items:
        - {path: labels, mode: 420, fieldRef: {fieldPath: metadata.labels}}
        - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu, divisor: 1}}
  - projected:
      defaultMode: 420
      sources:
        - secret: {name: hub, items: [{key: token, path: token}]}
        - configMap: {name: code, items: [{key: a, path: a.py}]}
        - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
        - serviceAccountToken: {path: account, expirationSeconds: 3600, audience: store}
  - ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {use: scratch}, annotations: {note: a}}
        spec:
          accessModes: [ReadWriteOnce, ReadOnlyMany]
          resources: {requests: {storage: 10Gi}}
          storageClassName: fast
          volumeMode: Block
          volumeAttributesClassName: gold
          selector: {matchLabels: {disk: nvme}, matchExpressions: [{key: size, operator: NotIn, values: [small]}]}
  - ephemeral:
      volumeClaimTemplate:
        spec:
          accessModes: [ReadWriteOncePod]
          resources: {requests: {storage: 1Ti}}
          dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: base}
          dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: base}
  - projected:
      sources:
        - clusterTrustBundle: {signerName: example.com/ca, labelSelector: {}, path: roots.pem}
        - podCertificate: {signerName: example.com/ca, keyType: ED25519, keyPath: key.pem, maxExpirationSeconds: 3600}
  - image: {reference: weights:1, pullPolicy: Always}
  - awsElasticBlockStore: {volumeID: vol-1, partition: 1}
  - gcePersistentDisk: {pdName: disk, partition: 0}
  - azureDisk: {diskName: disk, diskURI: /subscriptions/a, kind: Managed, cachingMode: None}
  - azureFile: {secretName: keys, shareName: data}
  - cephfs: {monitors: [mon]}
  - cinder: {volumeID: vol-1, secretRef: {name: keys}}
  - fc: {targetWWNs: ["500a"], lun: 1}
  - flexVolume: {driver: example/lvm, options: {size: large}}
  - flocker: {datasetName: data}
  - gitRepo: {repository: code, directory: src}
  - glusterfs: {endpoints: store, path: data}
  - iscsi:
      targetPortal: store
      iqn: iqn.2001-04.com.example:disk
      lun: 0
      chapAuthSession: true
      secretRef: {name: keys}
      initiatorName: eui.0123456789ABCDEF
  - photonPersistentDisk: {pdID: disk}
  - portworxVolume: {volumeID: vol-1}
  - quobyte: {registry: "store:7861", volume: data, tenant: ml}
  - rbd: {monitors: [mon], image: disk}
  - scaleIO: {gateway: store, system: main, volumeName: data, secretRef: {name: keys}}
  - storageos: {volumeName: data, volumeNamespace: ml, secretRef: {name: keys}}
  - vsphereVolume: {volumePath: disk}

Job:
  - {parallelism: 2, completions: 4, backoffLimit: 3, activeDeadlineSeconds: 600, ttlSecondsAfterFinished: 0}
  - {completionMode: Indexed, completions: 8, parallelism: 4, backoffLimitPerIndex: 1, maxFailedIndexes: 2}
  - {completionMode: Indexed, completions: 100001, parallelism: 10000, backoffLimitPerIndex: 0, maxFailedIndexes: 10}
  - completionMode: Indexed
    completions: 8
    successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}, {succeededCount: 8}]}
  - podReplacementPolicy: Failed
    podFailurePolicy:
      rules:
        - {action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 42]}}
        - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  - {managedBy: example.com/queue, suspend: true, podReplacementPolicy: TerminatingOrFailed}
  - {manualSelector: true, selector: {matchLabels: {app: train}}}

CronJob:
  - {schedule: "*/15 1-5 1,15 jan-jun MON", timeZone: Europe/Berlin}
  - {schedule: "@every 1h30m", concurrencyPolicy: Forbid, startingDeadlineSeconds: 60}
  - {successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 3}
  - jobTemplate: {metadata: {labels: {team: speech}, annotations: {note: a}}}

Deployment:
  - {replicas: 2, minReadySeconds: 10, progressDeadlineSeconds: 60, revisionHistoryLimit: 2}
  - strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}
  - strategy: {type: Recreate}
  - selector: {matchExpressions: [{key: app, operator: In, values: [train, serve]}]}

ReplicaSet:
  - {replicas: 2, minReadySeconds: 10}

StatefulSet:
  - {replicas: 2, serviceName: train, podManagementPolicy: Parallel, ordinals: {start: 1}, revisionHistoryLimit: 2}
  - updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 2}}
  - {minReadySeconds: 5, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}}
  - volumeClaimTemplates:
      - metadata: {name: data, labels: {use: shard}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}

DaemonSet:
  - updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}
  - {updateStrategy: {type: OnDelete}, minReadySeconds: 5, revisionHistoryLimit: 2}

ResourceQuota:
  - hard: {requests.cpu: 64, limits.memory: 1Ti, pods: 100, requests.nvidia.com/gpu: 8}
  - hard: {count/jobs.batch: 10, requests.storage: 1Ti, services: 2, requests.hugepages-2Mi: 1Gi}
  - {hard: {pods: 10}, scopes: [Terminating, NotBestEffort]}
  - scopeSelector:
      matchExpressions:
        - {scopeName: PriorityClass, operator: In, values: [high]}
        - {scopeName: NotTerminating, operator: Exists}

LimitRange:
  - limits:
      - type: Container
        min: {cpu: 100m}
        defaultRequest: {cpu: 1, nvidia.com/gpu: 1}
        default: {cpu: 2, nvidia.com/gpu: 1}
        max: {cpu: 8, nvidia.com/gpu: 2}
        maxLimitRequestRatio: {cpu: 4}
  - limits: [{type: Pod, min: {memory: 1Gi}, max: {memory: 64Gi}}]
  - limits: [{type: PersistentVolumeClaim, max: {storage: 1Ti}}]
