opening:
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
outcome:
- conditions:
  - current: true
    message: Fulfilling prerequisites
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: ${error}
    reason: SourceNotReady
    status: "False"
    type: Ready
  - kept: true
    type: Released
- conditions:
  - current: true
    message: Fulfilling prerequisites
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: ${error}
    reason: SourceNotReady
    status: "False"
    type: Ready
  - kept: true
    type: Released
  fields:
    status.lastHandledReconcileAt: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
