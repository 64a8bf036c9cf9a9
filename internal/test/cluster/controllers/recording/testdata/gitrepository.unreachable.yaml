opening:
- conditions:
  - current: true
    message: 'processing object: new generation ${generations}'
    reason: Progressing
    status: "True"
    type: Reconciling
  - kept: true
    type: Ready
  - kept: true
    type: ArtifactInStorage
outcome:
- conditions:
  - current: true
    message: 'processing object: new generation ${generations}'
    reason: ProgressingWithRetry
    status: "True"
    type: Reconciling
  - current: true
    message: 'failed to checkout and determine revision: ${error}'
    reason: GitOperationFailed
    status: "False"
    type: Ready
  - current: true
    message: 'failed to checkout and determine revision: ${error}'
    reason: GitOperationFailed
    status: "True"
    type: FetchFailed
  - kept: true
    type: ArtifactInStorage
- conditions:
  - current: true
    message: 'processing object: new generation ${generations}'
    reason: ProgressingWithRetry
    status: "True"
    type: Reconciling
  - current: true
    message: 'failed to checkout and determine revision: ${error}'
    reason: GitOperationFailed
    status: "False"
    type: Ready
  - current: true
    message: 'failed to checkout and determine revision: ${error}'
    reason: GitOperationFailed
    status: "True"
    type: FetchFailed
  - kept: true
    type: ArtifactInStorage
  fields:
    status.lastHandledReconcileAt: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
