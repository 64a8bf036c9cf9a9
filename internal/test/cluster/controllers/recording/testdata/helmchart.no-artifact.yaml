opening:
- fields:
    status.lastHandledReconcileAt: (filled)
- conditions:
  - current: true
    message: 'processing object: new generation ${generations}'
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: 'processing object: new generation ${generations}'
    reason: Progressing
    status: Unknown
    type: Ready
  fields:
    status.lastHandledReconcileAt: (filled)
- conditions:
  - current: true
    message: building artifact
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: building artifact
    reason: Progressing
    status: Unknown
    type: Ready
  fields:
    status.lastHandledReconcileAt: (filled)
outcome:
- conditions:
  - current: true
    message: building artifact
    reason: ProgressingWithRetry
    status: "True"
    type: Reconciling
  - current: true
    message: no artifact available for ${kind} source '${source}'
    reason: NoSourceArtifact
    status: "False"
    type: Ready
  - current: true
    message: no artifact available for ${kind} source '${source}'
    reason: NoSourceArtifact
    status: "True"
    type: FetchFailed
  fields:
    status.lastHandledReconcileAt: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
