apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: studies.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Sweep, plural: studies}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - rule: "!self.metadata.name.startsWith('system-')"
          properties:
            status:
              type: object
              properties: {done: {type: integer}}
              x-kubernetes-validations: [{rule: self.done < 0}]
            spec:
              type: object
              x-kubernetes-validations:
                - rule: "!has(self.parallel) || self.parallel <= self.trials"
                  messageExpression: "'%d at once, of %d trials'.format([self.parallel, self.trials])"
                - {rule: "self.algorithm != 'bayes' || has(self.metric)", message: Bayes needs a metric, fieldPath: .metric}
                - {rule: self.algorithm == oldSelf.algorithm && false}
                - {rule: "oldSelf.hasValue() || self.trials != 13", optionalOldSelf: true}
                - {rule: "!has(self.early__dash__stop) || self.early__dash__stop < self.trials"}
                - {rule: "!has(self.__namespace__) || self.__namespace__ != 'kube-system'"}
                - {rule: "!has(self.metric) || self.metric.size() > 1"}
                - {rule: "!has(self.tags) || !has(self.wanted) || self.tags == self.wanted"}
                - {rule: "self.retry.limit <= self.trials && self.retry.codes.size() > 0"}
              properties:
                trials: {type: integer, default: 10}
                parallel: {type: integer}
                early-stop: {type: integer}
                namespace: {type: string}
                algorithm: {type: string, default: grid}
                metric: {type: string, nullable: true}
                tags: {type: array, maxItems: 9, items: {type: integer}, x-kubernetes-list-type: set}
                wanted: {type: array, maxItems: 9, items: {type: integer}}
                timeout: {type: string, format: duration, x-kubernetes-validations: [{rule: "self <= duration('48h')"}]}
                start: {type: string, format: date-time, x-kubernetes-validations: [{rule: "self.getFullYear() >= 2020"}]}
                day: {type: string, format: date, x-kubernetes-validations: [{rule: "self.getDayOfWeek() != 0"}]}
                surge:
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations: [{rule: "type(self) == int ? self < 5 : self.endsWith('%')"}]
                retry:
                  type: object
                  default: {codes: [137]}
                  properties:
                    limit: {type: integer, default: 3}
                    codes: {type: array, items: {type: integer}}
                limits:
                  type: object
                  maxProperties: 9
                  additionalProperties: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: isQuantity(self)}]}
                stages:
                  type: array
                  maxItems: 9
                  x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, a.name == b.name))"}]
                  items:
                    type: object
                    properties:
                      name: {type: string, maxLength: 20}
                      weight: {type: number, default: 0.5, x-kubernetes-validations: [{rule: self * 2.0 <= 2.0}]}
