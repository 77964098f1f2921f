apiVersion: willrun/v1
kind: ClusterFacts
provider: eks
pools:
  - {name: general, machineType: m6i.4xlarge, maxNodes: 20}
  - {name: a100, machineType: p4d.24xlarge, maxNodes: 4}
