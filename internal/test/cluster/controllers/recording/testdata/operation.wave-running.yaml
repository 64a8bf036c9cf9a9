opening:
- fields:
    status.operationState.operation: (filled)
    status.operationState.phase: Running
    status.operationState.startedAt: (filled)
outcome:
- fields:
    status.operationState.message: waiting for healthy state of /ConfigMap/one and
      1 more resources
    status.operationState.operation: (filled)
    status.operationState.phase: Running
    status.operationState.startedAt: (filled)
    status.operationState.syncResult: (filled)
- fields:
    status.operationState.message: waiting for healthy state of ${object}
    status.operationState.operation: (filled)
    status.operationState.phase: Running
    status.operationState.startedAt: (filled)
    status.operationState.syncResult: (filled)
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
