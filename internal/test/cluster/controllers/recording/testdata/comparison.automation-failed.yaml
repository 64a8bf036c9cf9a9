outcome:
- conditions:
  - message: 'Failed last sync attempt to [${revisions}]: ${error}'
    type: SyncError
  fields:
    metadata.annotations.argocd.argoproj.io/refresh: null
    status.health.status: Missing
    status.reconciledAt: (filled)
    status.resources: (filled)
    status.sync.revision: (filled)
    status.sync.status: OutOfSync
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
