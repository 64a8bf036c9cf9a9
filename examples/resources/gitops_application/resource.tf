resource "gitops_application" "shop" {
  name        = "shop"
  destination = { namespace = "shop" }

  sources = [{
    repo_url        = "https://git.example.com/acme/deploy"
    path            = "charts/shop"
    target_revision = "main"
    helm            = { values = [yamlencode({ replicas = 2 })] }
  }]

  ignore_differences = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]
}

# An Application that was written for Argo CD, as it is.
resource "gitops_application" "platform" {
  manifest = <<-YAML
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata:
      name: platform
    spec:
      source:
        repoURL: https://git.example.com/acme/deploy
        path: platform
      destination:
        server: https://kubernetes.default.svc
        namespace: argocd
  YAML
}
