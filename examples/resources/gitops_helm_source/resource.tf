variable "registry_token" {
  type      = string
  ephemeral = true
}

resource "gitops_helm_source" "charts" {
  name                = "charts"
  url                 = "oci://registry.example.com/charts"
  username            = "ci"
  password_wo         = var.registry_token
  password_wo_version = 1
}

resource "gitops_application" "shop" {
  name        = "shop"
  destination = { namespace = "shop" }
  sources     = [{ repo_url = gitops_helm_source.charts.url, chart = "shop", target_revision = "1.x" }]
}
