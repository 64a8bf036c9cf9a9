apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
data:
  GREETING: {{ .Values.greeting | quote }}
