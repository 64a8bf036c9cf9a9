apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: child
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  project: default
  source: {repoURL: "{{ .Values.git }}", targetRevision: main, path: child}
  destination: {server: "https://kubernetes.default.svc", namespace: "{{ .Release.Namespace }}"}
  syncPolicy:
    automated: {prune: true}
