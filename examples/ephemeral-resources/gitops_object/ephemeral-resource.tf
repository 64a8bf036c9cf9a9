resource "gitops_application" "grafana" {
  name        = "grafana"
  destination = { namespace = "grafana" }
  sources     = [{ repo_url = "https://grafana.github.io/helm-charts", chart = "grafana", target_revision = "10.0.0" }]
}

ephemeral "gitops_object" "login" {
  api_version = "v1"
  kind        = "Secret"
  namespace   = "grafana"
  name        = "grafana"
  depends_on  = [gitops_application.grafana]
}

# For a provider block, or a write-only argument.
locals {
  grafana_password = base64decode(ephemeral.gitops_object.login.object.data["admin-password"])
}
