apiVersion: v1
kind: Secret
metadata:
  name: web
data:
  PASSWORD: {{ b64enc .Values.password }}
