apiVersion: v1
kind: Secret
metadata:
  name: queue
stringData:
  token: {{ .Values.token | quote }}
  licence: {{ .Values.licence | quote }}
