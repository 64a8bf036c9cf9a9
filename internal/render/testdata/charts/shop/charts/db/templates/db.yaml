apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "common.name" . }}
  labels: {{- include "common.labels" . | nindent 4 }}
data:
  template: {{ .Template.Name }}
  values: {{ omit .Values "disk" | toJson | quote }}
