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
- conditions:
  - current: true
    message: 'building artifact: new index revision ''${revision}'''
    reason: Progressing
    status: "True"
    type: Reconciling
  - current: true
    message: 'building artifact: new index revision ''${revision}'''
    reason: Progressing
    status: Unknown
    type: Ready
  - current: true
    message: new index revision '${revision}'
    reason: NewRevision
    status: "True"
    type: ArtifactOutdated
  - kept: true
    type: ArtifactInStorage
outcome:
- conditions:
  - current: true
    message: 'stored artifact: revision ''${revision}'''
    reason: Succeeded
    status: "True"
    type: Ready
  - current: true
    message: 'stored artifact: revision ''${revision}'''
    reason: Succeeded
    status: "True"
    type: ArtifactInStorage
- conditions:
  - current: true
    message: 'stored artifact: revision ''${revision}'''
    reason: Succeeded
    status: "True"
    type: Ready
  - current: true
    message: 'stored artifact: revision ''${revision}'''
    reason: Succeeded
    status: "True"
    type: ArtifactInStorage
  fields:
    status.artifact: (filled)
    status.lastHandledReconcileAt: (filled)
    status.observedGeneration: (filled)
recordedFrom: the real Flux (helm-controller 1.6.2, kustomize-controller 1.9.4, source-controller
  1.9.1)
