apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: child
spec:
  source: {repoURL: "{{ .Values.git }}", targetRevision: main, path: child}
  destination: {server: "https://kubernetes.default.svc", namespace: "{{ .Release.Namespace }}"}
  syncPolicy:
    automated: {prune: true}
