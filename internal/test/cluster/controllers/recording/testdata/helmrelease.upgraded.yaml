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
- conditions:
  - current: true
    message: Running 'upgrade' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Running 'upgrade' action with timeout of ${timeout}
    reason: Progressing
    status: Unknown
    type: Ready
  - kept: true
    type: Released
- conditions:
  - current: true
    message: Running 'upgrade' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Running 'upgrade' action with timeout of ${timeout}
    reason: Progressing
    status: Unknown
    type: Ready
  - kept: true
    type: Released
  fields:
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
outcome:
- conditions:
  - current: true
    message: Running 'upgrade' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Released
  fields:
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
- conditions:
  - current: true
    message: Running 'upgrade' action with timeout of ${timeout}
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Released
  fields:
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
- conditions:
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Released
  fields:
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
- conditions:
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Ready
  - current: true
    message: Helm upgrade succeeded for release ${release}.v${number} with chart ${chart}@${version}
    reason: UpgradeSucceeded
    status: "True"
    type: Released
  fields:
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastAttemptedReleaseAction: (filled)
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
