opening:
- fields:
    status.operationState.operation: (filled)
    status.operationState.phase: Running
    status.operationState.startedAt: (filled)
- fields:
    status.history: (filled)
    status.operationState.operation: (filled)
    status.operationState.phase: Running
    status.operationState.startedAt: (filled)
outcome:
- fields:
    operation: null
    status.history: (filled)
    status.operationState.finishedAt: (filled)
    status.operationState.message: successfully synced (all tasks run)
    status.operationState.operation: (filled)
    status.operationState.phase: Succeeded
    status.operationState.startedAt: (filled)
    status.operationState.syncResult: (filled)
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
