# Not a config, but cluster facts: give it with --cluster. The API server takes the same file.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: deadline
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}
  validations:
    - expression: object.spec.?activeDeadlineSeconds.optMap(s, s <= int(params.data.seconds)).orValue(false)
      messageExpression: "'A Job must have a deadline of at most ' + params.data.seconds + ' seconds'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: deadline
spec:
  policyName: deadline
  validationActions: [Deny]
  paramRef: {name: deadline, namespace: default, parameterNotFoundAction: Deny}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deadline
  namespace: default
data:
  seconds: "86400"
