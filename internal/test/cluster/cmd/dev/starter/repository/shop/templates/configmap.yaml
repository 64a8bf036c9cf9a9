apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  GREETING: {{ quote .Values.greeting }}
