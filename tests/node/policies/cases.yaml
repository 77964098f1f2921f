# Each case becomes a ValidatingAdmissionPolicy, its binding, and a namespace that only this binding selects.
# `check` is short for one validation, and `on` for one rule's resources. `policy` and `binding` add to each `spec`.
# `namespace` has that namespace's labels. A case must admit some of the objects and stop others, unless it says `all`.
replica-ceiling: {on: [deployments, statefulsets], check: object.spec.replicas <= 3}
job-defaults: {on: [jobs], check: "object.spec.backoffLimit == 6 && object.spec.completionMode == 'NonIndexed'"}
job-labels: {on: [jobs], check: "has(object.metadata.labels) && 'job-name' in object.metadata.labels"}
team-label: {check: "has(object.metadata.labels) && 'team' in object.metadata.labels"}
team-value: {check: "object.metadata.labels.team in ['vision', 'speech']"}
optional-label: {check: "object.metadata.?labels[?'team'].orValue('none') != 'speech'"}
missing-key-ignored: {check: "object.metadata.labels.team == 'vision'", policy: {failurePolicy: Ignore}}
name-pattern: {check: "object.metadata.name.matches('^[a-z]{1,6}$')"}
registry: {on: [pods], check: "object.spec.containers.all(c, c.image.startsWith('registry.example/'))"}
no-latest: {on: [pods], check: "object.spec.containers.all(c, c.image.split(':').size() == 2 && !c.image.endsWith(':latest'))"}
pull-policy: {on: [pods], check: "object.spec.containers.all(c, c.imagePullPolicy == 'IfNotPresent')"}
no-host-network: {on: [pods], check: "!has(object.spec.hostNetwork)"}
false-is-unset: {on: [pods], check: object.spec.hostNetwork == false || object.spec.hostNetwork}
no-host-path: {on: [pods], check: "!has(object.spec.volumes) || object.spec.volumes.all(v, !has(v.hostPath))"}
volume-types: {on: [pods], check: "object.spec.volumes.all(v, has(v.emptyDir) || has(v.projected))"}
own-account: {on: [pods], check: "object.spec.serviceAccountName != 'default'"}
tolerations: {on: [pods], check: "object.spec.tolerations.all(t, has(t.key) && t.key.startsWith('node.kubernetes.io/'))"}
unprivileged: {on: [pods], check: "object.spec.containers.all(c, !c.?securityContext.privileged.orValue(false))"}
capabilities:
  on: [pods]
  check: "object.spec.containers.all(c, sets.contains(['IPC_LOCK'], c.?securityContext.capabilities.add.orValue([])))"
memory-limit: {on: [pods], check: "object.spec.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('9Gi')))"}
request-from-limit: {on: [pods], check: "object.spec.containers.all(c, has(c.resources.requests) && 'memory' in c.resources.requests)"}
canonical-amount: {on: [pods], check: "object.spec.containers[0].resources.?limits.cpu.orValue('') in ['500m', '2']"}
gpu-sum:
  on: [pods]
  check: "object.spec.containers.map(c, int(c.resources.?limits['nvidia.com/gpu'].orValue('0'))).sum() <= 4"
custom-amount:
  on: [studies]
  check: "object.spec.?limits.orValue({}).all(name, quantity(object.spec.limits[name]).asInteger() < 100)"
custom-default: {on: [studies], check: "object.spec.trials == 10 && object.spec.retry == {'codes': dyn([137]), 'limit': dyn(3)}"}
config-keys: {on: [configmaps], check: "object.data.all(key, value, key.lowerAscii() == key && value.trim() != '')"}
service-type: {on: [services], check: "object.spec.type == 'ClusterIP'"}
cron-history: {on: [cronjobs], check: "object.spec.concurrencyPolicy != 'Allow' && !has(object.spec.jobTemplate.spec.backoffLimit)"}
by-request: {check: "request.resource.resource != 'studies' && request.kind.group != 'apps' && oldObject == null"}
by-user: {check: "request.userInfo.username != 'admin' || object.kind == 'Pod'"}
by-namespace:
  namespace: {team: vision}
  check: "object.metadata.?labels.team.orValue('') == namespaceObject.metadata.labels.team"
variables:
  policy:
    variables:
      - {name: pod, expression: "object.kind == 'Pod' ? object.spec : object.spec.template.spec"}
      - {name: images, expression: "(variables.pod.?initContainers.orValue([]) + variables.pod.containers).map(c, c.image)"}
      - {name: unread, expression: object.nothing}
      - {name: foreign, expression: "variables.images.filter(image, !image.startsWith('registry.example/'))"}
    validations:
      - {expression: size(variables.foreign) == 0, messageExpression: "'Foreign: ' + variables.foreign.join(', ')"}
  on: [pods, jobs, deployments]
message-fallback:
  policy:
    validations:
      - {expression: "object.kind != 'Pod'", message: No pods, messageExpression: "string(object.nothing)"}
      - {expression: "object.kind != 'Job'", message: No jobs, messageExpression: "'two\\nlines'"}
      - {expression: "object.kind != 'Sweep'", messageExpression: "'%s %s'.format([object.kind, [object.metadata.name]])"}
conditions:
  check: "false"
  policy:
    matchConditions:
      - {name: labelled, expression: has(object.metadata.labels)}
      - {name: vision, expression: "object.metadata.labels.team == 'vision'"}
condition-ignored:
  check: "false"
  policy: {failurePolicy: Ignore, matchConditions: [{name: vision, expression: "object.metadata.labels.team == 'vision'"}]}
condition-without-namespace:
  check: "object.kind != 'Pod'"
  policy: {matchConditions: [{name: early, expression: namespaceObject == null}]}
warns: {check: "object.kind != 'Job'", binding: {validationActions: [Warn, Audit]}}
warns-of-errors: {check: object.spec.replicas > 0, binding: {validationActions: [Warn]}}
audits: {all: admitted, check: "false", binding: {validationActions: [Audit]}}
updates-only:
  all: admitted
  check: "false"
  policy: {matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: ["*"]}]}}
subresources: {on: [pods/exec, "jobs/*"], check: "false"}
other-version:
  check: "false"
  policy:
    matchConstraints:
      resourceRules:
        - {apiGroups: [batch], apiVersions: [v1beta1], operations: [CREATE], resources: ["*"]}
        - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: ["*"], scope: Cluster}
        - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: ["*"], scope: Namespaced, resourceNames: [plain]}
exclusions:
  check: "false"
  binding:
    matchResources:
      resourceRules: [{apiGroups: [batch, apps], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
      excludeResourceRules: [{apiGroups: [batch], apiVersions: ["*"], operations: ["*"], resources: [cronjobs]}]
object-selector:
  check: "false"
  binding: {matchResources: {objectSelector: {matchExpressions: [{key: team, operator: NotIn, values: [vision]}]}}}
namespace-selected:
  namespace: {tier: prod}
  check: "object.kind == 'Pod'"
  binding: {matchResources: {namespaceSelector: {matchLabels: {tier: prod}}}}
namespace-not-selected:
  all: admitted
  namespace: {tier: test}
  check: "false"
  binding: {matchResources: {namespaceSelector: {matchLabels: {tier: prod}}}}
named-parameter:
  on: [deployments, statefulsets]
  check: object.spec.replicas <= int(params.data.replicas)
  policy: {paramKind: {apiVersion: v1, kind: ConfigMap}}
  binding: {paramRef: {name: loose, namespace: default, parameterNotFoundAction: Deny}}
selected-parameters:
  on: [deployments, statefulsets]
  check: object.spec.replicas <= int(params.data.replicas)
  policy: {paramKind: {apiVersion: v1, kind: ConfigMap}}
  binding: {paramRef: {selector: {matchLabels: {limits: "yes"}}, namespace: default, parameterNotFoundAction: Deny}}
own-parameter:
  check: object.kind == params.data.kind
  policy: {paramKind: {apiVersion: v1, kind: ConfigMap}}
  binding: {paramRef: {name: local, parameterNotFoundAction: Deny}}
custom-parameter:
  on: [deployments]
  check: object.spec.replicas < params.spec.retry.limit
  policy: {paramKind: {apiVersion: example.com/v1, kind: Sweep}}
  binding: {paramRef: {name: model, namespace: default, parameterNotFoundAction: Deny}}
no-parameter-named: {check: "params == null && object.kind == 'Pod'", policy: {paramKind: {apiVersion: v1, kind: ConfigMap}}}
missing-parameter:
  on: [jobs]
  check: "true"
  policy: {paramKind: {apiVersion: v1, kind: ConfigMap}}
  binding: {validationActions: [Warn], paramRef: {name: absent, parameterNotFoundAction: Deny}}
missing-parameter-allowed:
  all: admitted
  check: "false"
  policy: {paramKind: {apiVersion: v1, kind: ConfigMap}}
  binding: {paramRef: {name: absent, parameterNotFoundAction: Allow}}
