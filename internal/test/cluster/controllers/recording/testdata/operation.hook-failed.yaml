outcome:
- fields:
    operation: null
    status.operationState.finishedAt: (filled)
    status.operationState.message: one or more synchronization tasks completed unsuccessfully
    status.operationState.operation: (filled)
    status.operationState.phase: Failed
    status.operationState.startedAt: (filled)
    status.operationState.syncResult: (filled)
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
