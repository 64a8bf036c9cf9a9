opening:
- fields:
    status.lastHandledReconcileAt: (filled)
- conditions:
  - current: true
    message: Fulfilling prerequisites
    reason: Progressing
    status: "True"
    type: Reconciling
  fields:
    status.lastHandledReconcileAt: (filled)
- conditions:
  - current: true
    message: Running 'install' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Running 'install' action with timeout of ${timeout}
    reason: Progressing
    status: Unknown
    type: Ready
  fields:
    status.lastHandledReconcileAt: (filled)
- conditions:
  - current: true
    message: Running 'install' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Running 'install' action with timeout of ${timeout}
    reason: Progressing
    status: Unknown
    type: Ready
  fields:
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.storageNamespace: (filled)
outcome:
- conditions:
  - current: true
    message: Running 'install' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: 'Helm install failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: InstallFailed
    status: "False"
    type: Ready
  - current: true
    message: 'Helm install failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: InstallFailed
    status: "False"
    type: Released
  fields:
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.storageNamespace: (filled)
- conditions:
  - current: true
    message: Running 'install' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: 'Helm install failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: InstallFailed
    status: "False"
    type: Ready
  - current: true
    message: 'Helm install failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: InstallFailed
    status: "False"
    type: Released
  fields:
    status.failures: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.storageNamespace: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
