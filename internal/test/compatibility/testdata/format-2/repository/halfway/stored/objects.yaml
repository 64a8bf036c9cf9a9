apiVersion: v1
kind: ConfigMap
metadata:
  name: after
---
apiVersion: v1
kind: Service
metadata:
  name: halfway
spec:
  clusterIP: None
  ports: [{port: 123456}]
