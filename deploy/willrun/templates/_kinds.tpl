{{/* Generated from src/kube/kind.rs by `UPDATE_DOCS=1 cargo test kind_list`. */}}

{{- define "willrun.judgedResources" -}}
"": [pods, pods/resize, pods/ephemeralcontainers]
"apps": [deployments, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale, daemonsets]
"batch": [jobs, cronjobs]
"batch.volcano.sh": [jobs]
"jobset.x-k8s.io": [jobsets]
"kai.alibabacloud.com": [trainingjobs]
"kubeflow.org": [tfjobs, pytorchjobs, pytorchjobs/scale, xgboostjobs, paddlejobs, paddlejobs/scale, jaxjobs, jaxjobs/scale, mxjobs, mpijobs]
"leaderworkerset.x-k8s.io": [leaderworkersets, leaderworkersets/scale]
"ray.io": [rayclusters, rayjobs, rayservices, raycronjobs]
"sparkoperator.k8s.io": [sparkapplications, scheduledsparkapplications]
"trainer.kubeflow.org": [trainjobs]
{{- end }}

{{- define "willrun.readRules" -}}
# The cluster's facts.
- {apiGroups: [""], resources: [nodes, namespaces, resourcequotas, limitranges], verbs: [list, watch]}
- {apiGroups: ["apiextensions.k8s.io"], resources: [customresourcedefinitions], verbs: [list, watch]}
- {apiGroups: ["karpenter.sh"], resources: [nodepools], verbs: [list, watch]}
- {apiGroups: ["kueue.x-k8s.io"], resources: [clusterqueues, localqueues, resourceflavors, cohorts, admissionchecks, topologies, workloadpriorityclasses], verbs: [list, watch]}
- {apiGroups: ["node.k8s.io"], resources: [runtimeclasses], verbs: [list, watch]}
- {apiGroups: ["resource.k8s.io"], resources: [deviceclasses], verbs: [list, watch]}
- {apiGroups: ["scheduling.k8s.io"], resources: [priorityclasses], verbs: [list, watch]}
- {apiGroups: ["scheduling.volcano.sh"], resources: [queues], verbs: [list, watch]}
- {apiGroups: ["trainer.kubeflow.org"], resources: [trainingruntimes, clustertrainingruntimes], verbs: [list, watch]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [arena-config], verbs: [list, watch]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [kueue-manager-config], verbs: [list, watch]}
# The object that a scale request is about.
- {apiGroups: ["apps"], resources: [deployments, replicasets, statefulsets], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: [pytorchjobs, paddlejobs, jaxjobs], verbs: [get]}
- {apiGroups: ["leaderworkerset.x-k8s.io"], resources: [leaderworkersets], verbs: [get]}
{{- end }}
