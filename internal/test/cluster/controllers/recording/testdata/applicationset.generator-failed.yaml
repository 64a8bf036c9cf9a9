outcome:
- conditions:
  - message: ${error}
    reason: ApplicationGenerationFromParamsError
    status: "True"
    type: ErrorOccurred
  - message: ${error}
    reason: ErrorOccurred
    status: "False"
    type: ParametersGenerated
  - message: ${error}
    reason: ErrorOccurred
    status: "False"
    type: ResourcesUpToDate
recordedFrom: the real Argo CD (argocd 3.5.1, helm 4.2.0, kustomize 5.8.1, redis-server
  8.8.0)
