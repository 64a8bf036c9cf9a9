apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  password: {{ randAlphaNum 20 | quote }}
  token: {{ .Values.token | quote }}
