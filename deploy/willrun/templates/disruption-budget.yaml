apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "willrun.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "willrun.selector" . | nindent 6 }}
