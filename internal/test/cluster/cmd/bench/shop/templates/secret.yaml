apiVersion: v1
kind: Secret
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
data:
  PASSWORD: {{ .Values.password | b64enc }}
