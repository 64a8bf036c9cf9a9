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
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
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
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Released
  fields:
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.storageNamespace: (filled)
- conditions:
  - current: true
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Released
  fields:
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.storageNamespace: (filled)
- conditions:
  - current: true
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm install succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: InstallSucceeded
    status: "True"
    type: Released
  fields:
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
    status.lastAttemptedRevision: (filled)
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
    status.storageNamespace: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
