apiVersion: v1
kind: ConfigMap
metadata:
  name: prepared
  annotations:
    argocd.argoproj.io/hook: PreSync
