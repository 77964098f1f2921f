# Four Nodes of an EKS cluster, as `kubectl get nodes -o yaml` gives them, less the fields that placement ignores.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: ip-10-0-1-11.ec2.internal
      labels:
        eks.amazonaws.com/nodegroup: general
        kubernetes.io/arch: amd64
        kubernetes.io/hostname: ip-10-0-1-11.ec2.internal
        kubernetes.io/os: linux
        node.kubernetes.io/instance-type: m6i.8xlarge
        topology.kubernetes.io/zone: us-east-1a
    status:
      allocatable: {cpu: 31850m, memory: 120Gi, ephemeral-storage: 70Gi, pods: "234"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: ip-10-0-1-12.ec2.internal
      labels:
        eks.amazonaws.com/nodegroup: general
        kubernetes.io/arch: amd64
        kubernetes.io/hostname: ip-10-0-1-12.ec2.internal
        kubernetes.io/os: linux
        node.kubernetes.io/instance-type: m6i.8xlarge
        topology.kubernetes.io/zone: us-east-1b
    status:
      allocatable: {cpu: 31850m, memory: 120Gi, ephemeral-storage: 70Gi, pods: "234"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: ip-10-0-1-21.ec2.internal
      labels:
        eks.amazonaws.com/nodegroup: gpu-a100
        kubernetes.io/arch: amd64
        kubernetes.io/hostname: ip-10-0-1-21.ec2.internal
        kubernetes.io/os: linux
        node.kubernetes.io/instance-type: p4d.24xlarge
        topology.kubernetes.io/zone: us-east-1a
    spec:
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}
    status:
      allocatable: {cpu: 95690m, memory: 1090Gi, ephemeral-storage: 450Gi, pods: "250", nvidia.com/gpu: "8"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: ip-10-0-1-22.ec2.internal
      labels:
        eks.amazonaws.com/nodegroup: gpu-a100
        kubernetes.io/arch: amd64
        kubernetes.io/hostname: ip-10-0-1-22.ec2.internal
        kubernetes.io/os: linux
        node.kubernetes.io/instance-type: p4d.24xlarge
        topology.kubernetes.io/zone: us-east-1a
    spec:
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}
    status:
      allocatable: {cpu: 95690m, memory: 1090Gi, ephemeral-storage: 450Gi, pods: "250", nvidia.com/gpu: "8"}
