outcome:
- conditions:
  - message: application destination server '${server}' and namespace '${namespace}'
      do not match any of the allowed destinations in project '${project}'
    type: InvalidSpecError
  fields:
    metadata.annotations.argocd.argoproj.io/refresh: null
    status.health.status: Unknown
    status.sync.status: Unknown
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
