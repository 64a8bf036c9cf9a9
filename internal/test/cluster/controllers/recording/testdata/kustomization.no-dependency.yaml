outcome:
- conditions:
  - current: true
    kept: true
    type: Reconciling
  - current: true
    message: 'dependency ''flux-system/${dependency}'' not found: kustomizations.kustomize.toolkit.fluxcd.io
      "${dependency}" not found'
    reason: DependencyNotReady
    status: "False"
    type: Ready
  - kept: true
    type: Healthy
- conditions:
  - current: true
    kept: true
    type: Reconciling
  - current: true
    message: 'dependency ''flux-system/${dependency}'' not found: kustomizations.kustomize.toolkit.fluxcd.io
      "${dependency}" not found'
    reason: DependencyNotReady
    status: "False"
    type: Ready
  - kept: true
    type: Healthy
  fields:
    status.lastHandledReconcileAt: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
