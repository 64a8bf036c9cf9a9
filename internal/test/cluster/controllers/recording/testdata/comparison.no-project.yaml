outcome:
- conditions:
  - message: Application referencing project ${project} which does not exist
    type: InvalidSpecError
- conditions:
  - message: Application referencing project ${project} which does not exist
    type: InvalidSpecError
  fields:
    metadata.annotations.argocd.argoproj.io/refresh: null
    status.health.status: Unknown
    status.sync.status: Unknown
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
