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
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Ready
  - current: true
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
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
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Ready
  - current: true
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Released
  fields:
    status.failures: (filled)
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.upgradeFailures: (filled)
- conditions:
  - current: true
    message: Failed to upgrade after ${attempts} attempt(s)
    reason: RetriesExceeded
    status: "True"
    type: Stalled
  - current: true
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Ready
  - current: true
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Released
  fields:
    status.failures: (filled)
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.upgradeFailures: (filled)
- conditions:
  - current: true
    message: Failed to upgrade after ${attempts} attempt(s)
    reason: RetriesExceeded
    status: "True"
    type: Stalled
  - current: true
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Ready
  - current: true
    message: 'Helm upgrade failed for release ${release} with chart ${chart}@${version}:
      ${error}'
    reason: UpgradeFailed
    status: "False"
    type: Released
  fields:
    status.failures: (filled)
    status.history: (filled)
    status.inventory: (filled)
    status.lastAttemptedConfigDigest: (filled)
    status.lastAttemptedGeneration: (filled)
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
    status.upgradeFailures: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
