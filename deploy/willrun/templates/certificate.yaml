{{- if not .Values.tls.secretName }}
{{- $name := include "willrun.name" . -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "willrun.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "willrun.tlsSecret" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ .Values.tls.issuerRef | default (dict "name" $name) | toJson }}
{{- if not .Values.tls.issuerRef }}
---
# A lasting authority, so that the API server trusts the old and the new certificate alike during a renewal.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "willrun.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "willrun.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: willrun-ca
  secretName: {{ $name }}-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "willrun.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
