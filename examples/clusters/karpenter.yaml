# Karpenter picks a machine for each pod: any recent general one, or one with A10G or A100 GPUs.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: cpu
spec:
  limits: {cpu: 1000}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r]}
        - {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["4"]}
        - {key: kubernetes.io/arch, operator: In, values: [amd64]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: gpu
spec:
  limits: {nvidia.com/gpu: 64}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g5, p4d]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand, spot]}
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}
