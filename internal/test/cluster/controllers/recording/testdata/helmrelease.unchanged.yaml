outcome:
- conditions:
  - current: true
    message: Fulfilling prerequisites
    reason: Progressing
    status: "True"
    type: Reconciling
  - kept: true
    type: Ready
  - kept: true
    type: Released
- conditions:
  - current: true
    kept: true
    type: Ready
  - kept: true
    type: Released
- conditions:
  - current: true
    kept: true
    type: Ready
  - kept: true
    type: Released
  fields:
    status.lastAttemptedGeneration: (filled)
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
