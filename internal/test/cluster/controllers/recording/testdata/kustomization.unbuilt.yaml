opening:
- conditions:
  - current: true
    message: Fetching manifests for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  - kept: true
    type: Healthy
- conditions:
  - current: true
    message: Building manifests for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  - kept: true
    type: Healthy
- conditions:
  - current: true
    message: Building manifests for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  - kept: true
    type: Healthy
  fields:
    status.lastAttemptedRevision: (filled)
outcome:
- conditions:
  - current: true
    message: Building manifests for revision ${revision} with a timeout of ${timeout}
    reason: ProgressingWithRetry
    status: "True"
    type: Reconciling
  - current: true
    message: ${error}
    reason: BuildFailed
    status: "False"
    type: Ready
  - kept: true
    type: Healthy
  fields:
    status.lastAttemptedRevision: (filled)
- conditions:
  - current: true
    message: Building manifests for revision ${revision} with a timeout of ${timeout}
    reason: ProgressingWithRetry
    status: "True"
    type: Reconciling
  - current: true
    message: ${error}
    reason: BuildFailed
    status: "False"
    type: Ready
  - kept: true
    type: Healthy
  fields:
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
