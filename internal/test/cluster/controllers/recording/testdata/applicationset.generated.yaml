outcome:
- fields:
    status.resources: (filled)
- fields:
    metadata.annotations.argocd.argoproj.io/application-set-refresh: null
    status.resources: (filled)
- conditions:
  - message: All applications have been generated successfully
    reason: ApplicationSetUpToDate
    status: "False"
    type: ErrorOccurred
  - message: Successfully generated parameters for all Applications
    reason: ParametersGenerated
    status: "True"
    type: ParametersGenerated
  - message: All applications have been generated successfully
    reason: ApplicationSetUpToDate
    status: "True"
    type: ResourcesUpToDate
  fields:
    metadata.annotations.argocd.argoproj.io/application-set-refresh: null
    status.resources: (filled)
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
