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
    message: 'invalid chart reference: failed to get chart version for remote reference:
      no ''${chart}'' chart with version matching ''${version}'' found'
    reason: InvalidChartReference
    status: "True"
    type: Stalled
  - current: true
    message: 'invalid chart reference: failed to get chart version for remote reference:
      no ''${chart}'' chart with version matching ''${version}'' found'
    reason: InvalidChartReference
    status: "False"
    type: Ready
  - current: true
    message: 'invalid chart reference: failed to get chart version for remote reference:
      no ''${chart}'' chart with version matching ''${version}'' found'
    reason: InvalidChartReference
    status: "True"
    type: FetchFailed
  - kept: true
    type: ArtifactInStorage
- conditions:
  - current: true
    message: 'invalid chart reference: failed to get chart version for remote reference:
      no ''${chart}'' chart with version matching ''${version}'' found'
    reason: InvalidChartReference
    status: "True"
    type: Stalled
  - current: true
    message: 'invalid chart reference: failed to get chart version for remote reference:
      no ''${chart}'' chart with version matching ''${version}'' found'
    reason: InvalidChartReference
    status: "False"
    type: Ready
  - current: true
    message: 'invalid chart reference: failed to get chart version for remote reference:
      no ''${chart}'' chart with version matching ''${version}'' found'
    reason: InvalidChartReference
    status: "True"
    type: FetchFailed
  - kept: true
    type: ArtifactInStorage
  fields:
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
