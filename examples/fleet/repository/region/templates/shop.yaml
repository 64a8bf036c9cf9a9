apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-{{ .Values.region }}
spec:
  project: default
  source:
    repoURL: {{ .Values.repoURL }}
    targetRevision: main
    path: shop
  # The cluster that this chart is delivered to.
  destination:
    server: https://kubernetes.default.svc
    namespace: shop-{{ .Values.region }}
  ignoreDifferences:
    - group: apps
      kind: Deployment
      jsonPointers: [/spec/replicas]
  syncPolicy:
    automated:
      prune: true
    syncOptions: [CreateNamespace=true]
