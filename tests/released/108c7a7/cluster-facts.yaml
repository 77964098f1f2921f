apiVersion: willrun/v1
kind: ClusterFacts
metadata: {name: east, labels: {site: east}, annotations: {note: every key of the format}}
kubernetesVersion: "1.33"
provider: gke
snapshot: false
lists: {complete: [PriorityClass, RuntimeClass], partial: [RuntimeClass]}
pools:
  - name: h100
    machineType: [a3-highgpu-8g]
    minNodes: 1
    maxNodes: 2
    labels: {topology.kubernetes.io/zone: [us-central1-a, us-central1-c], pool: h100}
    taints: [{key: reserved, value: training, effect: NoSchedule}]
  - name: general
    allocatable: {cpu: 16, memory: 64Gi, pods: 110}
    labels: {pool: general}
