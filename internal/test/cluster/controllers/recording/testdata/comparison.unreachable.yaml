outcome:
- conditions:
  - message: 'Failed to load target state: failed to generate manifest for source
      1 of 1: rpc error: code = Unknown desc = ${error}'
    type: ComparisonError
  fields:
    metadata.annotations.argocd.argoproj.io/refresh: null
    status.health.status: Healthy
    status.reconciledAt: (filled)
    status.sync.revision: (filled)
    status.sync.status: Unknown
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
