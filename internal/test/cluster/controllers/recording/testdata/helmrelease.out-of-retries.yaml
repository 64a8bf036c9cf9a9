outcome:
- conditions:
  - current: true
    message: Fulfilling prerequisites
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    kept: true
    type: Ready
  - current: true
    kept: true
    type: Released
- sameConditions: true
- fields:
    status.lastHandledReconcileAt: (filled)
  sameConditions: true
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
