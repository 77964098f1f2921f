apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "willrun.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
  {{- with .Values.clusterFacts }}
  cluster.yaml: {{ quote . }}
  {{- end }}
  {{- with .Values.tls.clientCa }}
  client-ca.crt: {{ quote . }}
  {{- end }}
