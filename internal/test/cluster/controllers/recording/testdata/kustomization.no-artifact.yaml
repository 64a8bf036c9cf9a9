opening:
- fields:
    status.lastHandledReconcileAt: (filled)
outcome:
- conditions:
  - current: true
    message: Source artifact not found, retrying in 30s
    reason: ArtifactFailed
    status: "False"
    type: Ready
  fields:
    status.lastHandledReconcileAt: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
