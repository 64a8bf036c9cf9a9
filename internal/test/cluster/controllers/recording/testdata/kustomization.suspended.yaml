outcome:
- fields:
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
  sameConditions: true
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
