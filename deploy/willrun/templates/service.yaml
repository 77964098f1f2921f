apiVersion: v1
kind: Service
metadata:
  {{- include "willrun.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "willrun.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
