# A GKE cluster whose GPU pools scale from zero, so that no list of Nodes would show them.
apiVersion: willrun/v1
kind: ClusterFacts
metadata:
  name: research
provider: gke
pools:
  - name: general
    allocatable: {cpu: 31850m, memory: 118Gi, pods: 110}
    minNodes: 2
    maxNodes: 20
  - name: l4
    machineType: g2-standard-24
    maxNodes: 8
    taints:
      - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
  - name: h100
    machineType: a3-highgpu-8g
    maxNodes: 4
    labels:
      example.com/purpose: training
      topology.kubernetes.io/zone: [us-central1-a, us-central1-c]
    taints:
      - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
