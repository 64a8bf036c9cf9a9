apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "common.name" . }}
  annotations:
    checksum: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
spec:
  replicas: {{ .Values.replicas }}
  resources: {{- toYaml .Values.resources | nindent 4 }}
  absent: "{{ .Values.absent }}"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "common.name" . }}-migrate
  annotations: {helm.sh/hook: pre-upgrade}
