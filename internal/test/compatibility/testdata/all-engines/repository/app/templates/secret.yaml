apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  {{- if .Values.generate }}
  password: {{ randAlphaNum 20 | quote }}
  {{- end }}
  token: {{ .Values.token | default "none" | quote }}
