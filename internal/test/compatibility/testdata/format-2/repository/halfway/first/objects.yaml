apiVersion: v1
kind: ConfigMap
metadata:
  name: before
---
apiVersion: v1
kind: Service
metadata:
  name: halfway
spec:
  clusterIP: None
  ports: [{port: 80}]
