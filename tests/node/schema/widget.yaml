# A CRD that uses each keyword that willrun reads.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [mode, size]
            properties:
              mode: {type: string, enum: [Fast, Slow], default: Fast}
              size: {type: integer, format: int32, minimum: 1, maximum: 8}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}
              level: {type: integer, enum: [1, 2]}
              title: {type: string, minLength: 1, maxLength: 5, pattern: "^[a-z.:/]+$"}
              note: {type: string, nullable: true}
              port: {x-kubernetes-int-or-string: true}
              due: {type: string, format: date-time}
              day: {type: string, format: date}
              host: {type: string, format: ipv4}
              network: {type: string, format: cidr}
              tags: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
              gaps: {type: array, minItems: 1, items: {type: string, nullable: true}}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, side]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, side: {type: string, default: left}}
              weights: {type: object, minProperties: 1, additionalProperties: {type: integer}}
              step: {type: integer, multipleOf: 2}
              word: {type: string, anyOf: [{maxLength: 1}, {pattern: "^[a-z]+$"}], not: {enum: [a]}}
              source:
                type: object
                properties: {url: {type: string}, path: {type: string}, depth: {type: integer, default: 1}}
                oneOf: [{required: [url]}, {required: [path]}]
                allOf: [{required: [depth]}, {properties: {depth: {minimum: 1}}}]
              closed: {type: object}
              free: {x-kubernetes-preserve-unknown-fields: true}
              extras:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  inner: {type: object, minProperties: 1, properties: {a: {type: string}}}
              child: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
