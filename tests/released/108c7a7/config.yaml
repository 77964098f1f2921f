$schema: config.schema.json
kubernetesVersion: "1.34"
cluster: [cluster-facts.yaml]
assume: {partial: [Queue], fixedSize: true, sharedGpus: false}
rules:
  cpu/undetectable: error
  runtime/*: off
overrides:
  - match: {namespaces: [sandbox-*], kinds: [Pod], files: ["*.yaml"]}
    rules: {cpu/undetectable: warning}
policies:
  - name: team
    match: {namespaces: [prod], kinds: [Pod]}
    expression: object.metadata.labels.team != ''
    message: Name a team
    messageExpression: "'Name the team of ' + object.metadata.name"
    help: Add the label `team`
    path: metadata.labels.team
    failurePolicy: Fail
options: {allowedFrameworks: [pytorch], requireKnownFramework: true}
featureGates:
  kubernetes: {ContainerRestartRules: true}
  kuberay: {RayCronJob: false}
  jobset: {InPlaceRestart: true}
admission:
  mode: enforce
  overrides: [{namespaces: [sandbox-*], mode: warn}]
admins: [site-admin]
controllers: ["system:serviceaccount:pipelines:*"]
arenaNamespace: arena-system
