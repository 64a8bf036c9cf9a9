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
  fields:
    status.lastAttemptedRevision: (filled)
- conditions:
  - current: true
    message: Detecting drift for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  fields:
    status.lastAttemptedRevision: (filled)
- conditions:
  - current: true
    message: Running health checks for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  - current: true
    message: Running health checks for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: Unknown
    type: Healthy
  fields:
    status.lastAttemptedRevision: (filled)
- conditions:
  - current: true
    message: Running health checks for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  - current: true
    message: Running health checks for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: Unknown
    type: Healthy
  fields:
    status.inventory: (filled)
    status.lastAttemptedRevision: (filled)
outcome:
- conditions:
  - current: true
    message: Running health checks for revision ${revision} with a timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Reconciliation in progress
    reason: Progressing
    status: Unknown
    type: Ready
  - current: true
    message: Health check passed in ${elapsed}
    reason: Succeeded
    status: "True"
    type: Healthy
  fields:
    status.inventory: (filled)
    status.lastAttemptedRevision: (filled)
- conditions:
  - current: true
    message: 'Applied revision: ${revision}'
    reason: ReconciliationSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Health check passed in ${elapsed}
    reason: Succeeded
    status: "True"
    type: Healthy
  fields:
    status.inventory: (filled)
    status.lastAttemptedRevision: (filled)
- conditions:
  - current: true
    message: 'Applied revision: ${revision}'
    reason: ReconciliationSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Health check passed in ${elapsed}
    reason: Succeeded
    status: "True"
    type: Healthy
  fields:
    status.inventory: (filled)
    status.lastAppliedRevision: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
