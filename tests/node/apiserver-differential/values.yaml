# What a mutation may put in place of a value or a key. These lie on both sides of each rule's edge.
strings: ["", a, A, Train_Job, "1", -a, a-, a.b, a..b, a b, " a", a/b, a/b/c, /a, ../a, a/../b, ..a, ., a=b, a:b, é, _a]
lengths: [15, 16, 52, 55, 61, 62, 63, 64, 65, 253, 254]
numbers: [-1, 0, 1, 2, 8, 30, 31, 100, 101, 255, 256, 511, 512, 599, 600, 10001, 65535, 65536, 100001, 2147483647,
  2147483648, 4294967297]
quantities: [0, -1, 1, 2, 4, 0.5, 1m, 1000m, 1500m, 1k, 1024, 1Ki, "1e3", 3Mi, 1000Mi, 1Gi, 1.1Gi, 2Gi, 1G, 1Ti, 16GB]
keys: [cpu, memory, gpu, pods, storage, hugepages-1Gi, hugepages-0, hugepages-2MB, requests.cpu, limits.pods, cpus,
  requests.nvidia.com/gpu, nvidia.com/gpu, NVIDIA.com/gpu, app, job-name, controller-uid, beta.kubernetes.io/os,
  k8s.io/x, kubernetes.io/config.mirror, container.apparmor.security.beta.kubernetes.io/other,
  volume.beta.kubernetes.io/storage-class, security.alpha.kubernetes.io/sysctls]

# By the name of the field, or of the list that a value stands in.
byField:
  accessModes: [ReadWriteOnce, ReadWriteMany, ReadWriteOncePod]
  action: [FailJob, FailIndex, Ignore, Count]
  add: [CAP_SYS_ADMIN, SYS_ADMIN]
  apiVersion: [v1, v2, apps/, a/b/c]
  claimName: [train-extra]
  completionMode: [Indexed, NonIndexed]
  container.apparmor.security.beta.kubernetes.io/main: [unconfined, runtime/default, docker/default, localhost/]
  container.seccomp.security.alpha.kubernetes.io/main: [unconfined, docker/default, localhost/../a, localhost/]
  controller.kubernetes.io/pod-deletion-cost: ["+1", "007", "-007", "0", "2147483648"]
  diskURI: [https://disk]
  dnsPolicy: [None, Default, ClusterFirst]
  effect: [NoSchedule, PreferNoSchedule, NoExecute]
  fieldPath: [metadata.labels, metadata.annotations, metadata.uid, spec.nodeName, spec.host, status.podIPs,
    status.phase, "metadata.annotations['A.b/c']", "metadata.labels['A.b/c']", "metadata.labels['']",
    "metadata.name['a']", metadata.labels.app]
  finalizers: [foregroundDeletion, kubernetes, cleanup]
  generateName: [train., a_-, "-", a.-]
  initiatorName: [naa.0123456789ABCDEF0123456789ABCDEF, eui.1, iqn.2001-04.com.example]
  ip: &addresses [192.0.2.256, 192.0.2.07, "::ffff:192.0.2.1", "::", "fe80::1%eth0", 192.0.2, "2001:DB8:0::01"]
  key: [metadata.name, app, tier, beta.kubernetes.io/instance-type]
  kind: [Event, PersistentVolumeClaim, Shared]
  managedBy: [example.com/, example.com, Example.com/a, example.com/a b, example.com/a/b]
  matchLabelKeys: [role, tier, run]
  maxSurge: &shares [0%, 100%, 101%, "5", 5.5%, -5%, 0, 1]
  maxUnavailable: *shares
  mountPropagation: [Bidirectional, HostToContainer]
  name: [linux, windows, net/ipv4/ip_forward, fs.mqueue.msg_max, kernel.sem, kernel.msg, kernel.shmx, vm.a_b, 1ABC]
  nameservers: *addresses
  operator: [In, NotIn, Exists, DoesNotExist, Gt, Lt, Equal]
  path: [lib, a.py/b, token/, lib/b.py, account]
  podReplacementPolicy: [Failed, TerminatingOrFailed]
  port: [http, "8080", 80]
  preemptionPolicy: [Never]
  procMount: [Unmasked]
  protocol: [TCP, UDP, SCTP]
  recursiveReadOnly: [Disabled, IfPossible]
  registry: ["a:1,b:2", "[::1]:1", "a:1,b", "::1"]
  resource: [limits.cpu, requests.memory, limits.hugepages-2Mi, limits.ephemeral-storage, limits.nvidia.com/gpu]
  restartPolicy: [Always, OnFailure, Never, RestartContainer]
  runAsUserName: ['a\b\c', 'corp.example\a', '.corp\a', 'corp\', a@b, "..", 'NT AUTHORITY\SYSTEM']
  schedule: ["@daily", "@reboot", "@every 5", "@every .5h", "0 0 * * 7", "0 0 ? * *", "5/10 * * * *", "*/0 * * * *",
    "5-1 * * * *", "0 0 0 * *", "1,,2 * * * *", "*-5 * * * *", "1-2-3 * * * *", "1/2/3 * * * *", "+5 * * * *",
    "0 0 * * * *", " 0 0 * * * ", "TZ=UTC 0 0 * * *", "0 0 L * *", "0 0 * * sun-SAT", "@daily "]
  scopeName: &scopes [Terminating, NotTerminating, BestEffort, PriorityClass, CrossNamespacePodAffinity,
    VolumeAttributesClass]
  scopes: *scopes
  seLinuxChangePolicy: [MountOption]
  searches: [_svc.example, a_b.example, a_.example, ".."]
  succeededIndexes: ["7", "8", "0-7", "3-3", "4-2", "1,1", "0, 1", "1-2-3", "0-3,3", "+1", "1,"]
  timeZone: [UTC, Etc/GMT+2, UTC+2, Local, PST, US/Pacific, europe/berlin, Europe/Munich, Asia/Kolkata]
  topologyKey: [failure-domain.beta.kubernetes.io/zone]
  type: [Localhost, RuntimeDefault, Unconfined, Recreate, OnDelete, RollingUpdate, Pod, Container, Socket]
  whenUnsatisfiable: [DoNotSchedule, ScheduleAnyway]
