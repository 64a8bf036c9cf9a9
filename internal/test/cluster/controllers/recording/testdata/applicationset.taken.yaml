outcome:
- conditions:
  - message: 'error while wrapping using MutateFn: Object argocd/${application} is
      already owned by another ApplicationSet controller ${owner}'
    reason: UpdateApplicationError
    status: "True"
    type: ErrorOccurred
  - message: Successfully generated parameters for all Applications
    reason: ParametersGenerated
    status: "True"
    type: ParametersGenerated
  - message: 'error while wrapping using MutateFn: Object argocd/${application} is
      already owned by another ApplicationSet controller ${owner}'
    reason: ErrorOccurred
    status: "False"
    type: ResourcesUpToDate
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
