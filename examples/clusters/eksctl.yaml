# A CPU group for heads and launchers, and two GPU groups that scale from zero.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: ml
  region: us-west-2
  version: "1.34"
availabilityZones: [us-west-2a, us-west-2b]
managedNodeGroups:
  - name: cpu
    instanceType: m6i.4xlarge
    minSize: 2
    maxSize: 10
  - name: gpu-a10g
    instanceTypes: [g5.4xlarge, g5.12xlarge]
    minSize: 0
    maxSize: 16
    volumeSize: 200
    taints:
      - {key: nvidia.com/gpu, effect: NoSchedule}
  - name: gpu-a100
    instanceType: p4d.24xlarge
    minSize: 0
    maxSize: 4
    volumeSize: 500
    efaEnabled: true
    availabilityZones: [us-west-2a]
    taints:
      - {key: nvidia.com/gpu, effect: NoSchedule}
