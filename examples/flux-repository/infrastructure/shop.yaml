apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: pods
  namespace: shop
spec:
  hard:
    pods: "20"
