outcome:
- conditions:
  - current: true
    kept: true
    type: Ready
  - kept: true
    type: FetchFailed
  - kept: true
    type: ArtifactInStorage
- conditions:
  - current: true
    kept: true
    type: Ready
  - kept: true
    type: FetchFailed
  - kept: true
    type: ArtifactInStorage
  fields:
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
