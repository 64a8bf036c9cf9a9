apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cache
spec:
  source:
    repoURL: "%s"
    path: cache
    targetRevision: main
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
