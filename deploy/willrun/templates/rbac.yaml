apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "willrun.metadata" . | nindent 2 }}
{{- if .Values.watch }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "willrun.clusterMetadata" . | nindent 2 }}
rules:
  # The cluster's facts.
  - {apiGroups: [""], resources: [nodes, namespaces, resourcequotas, limitranges], verbs: [list, watch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [arena-config], verbs: [list, watch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues], verbs: [list, watch]}
  - {apiGroups: [trainer.kubeflow.org], resources: [trainingruntimes, clustertrainingruntimes], verbs: [list, watch]}
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, localqueues, resourceflavors, cohorts, admissionchecks]
    verbs: [list, watch]
  # The object that a scale request is about.
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets], verbs: [get]}
  - {apiGroups: [kubeflow.org], resources: [pytorchjobs, paddlejobs, jaxjobs], verbs: [get]}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "willrun.clusterMetadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "willrun.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "willrun.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
