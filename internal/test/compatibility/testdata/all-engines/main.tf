variable "stage" {
  description = "first, then stored, which the fixture holds."
  type        = string
}

locals {
  name = "all-engines"
  git  = "http://git.example.test/all-engines.git"
  app  = { repo_url = local.git, path = "app", target_revision = "main" }
}

resource "gitops_cluster" "home" {
  name              = "in-cluster"
  control_namespace = local.name
  labels            = { env = "prod" }
}

resource "gitops_helm_source" "charts" {
  name                = "charts"
  control_namespace   = local.name
  url                 = "oci://charts.example.test/charts"
  plain_http          = true
  username            = "tester"
  password_wo         = "fixture-login"
  password_wo_version = 1
}

# Only this engine generates values. Its second chart looks its password up.
resource "gitops_application" "direct" {
  name              = "direct"
  control_namespace = local.name
  destination       = { namespace = local.name }
  sources = [
    merge(local.app, { helm = { values = ["generate: true"] } }),
    { repo_url = gitops_helm_source.charts.url, chart = "queue", target_revision = "1.x" },
  ]
  depends_on = [gitops_cluster.home]
}

resource "gitops_application" "argocd" {
  name        = "argocd"
  engine      = "argocd"
  destination = { namespace = local.name }
  sources     = [local.app]
  depends_on  = [gitops_application.direct]
}

resource "gitops_application" "flux" {
  name        = "flux"
  engine      = "flux"
  destination = { namespace = local.name }
  sources     = [local.app]
  depends_on  = [gitops_application.direct]
}

resource "gitops_application_set" "argocd_sensitive" {
  name       = "sensitive"
  engine     = "argocd"
  generators = [{ list = { elements = [{ name = "argocd-sensitive" }] } }]
  template = {
    name        = "{{ .name }}"
    destination = { namespace = local.name }
    sources     = [local.app]
  }
  sensitive_values = yamlencode({ token = "fixture-token" })
  depends_on       = [gitops_application.direct]
}

resource "gitops_application" "flux_sensitive" {
  name                        = "flux-sensitive"
  engine                      = "flux"
  destination                 = { namespace = local.name }
  sources                     = [local.app]
  sensitive_values_wo         = yamlencode({ token = "fixture-licence" })
  sensitive_values_wo_version = 1
  depends_on                  = [gitops_application.direct]
}

# Its update has failed halfway: the server refuses the port.
resource "gitops_application" "halfway" {
  name              = "halfway"
  control_namespace = local.name
  destination       = { namespace = local.name }
  sources = [{
    objects = [yamlencode({
      apiVersion = "v1"
      kind       = "Service"
      metadata   = { name = "halfway" }
      spec       = { ports = [{ port = var.stage == "stored" ? 123456 : 80 }] }
    })]
  }]
  on_failure = "keep"
  depends_on = [gitops_application.direct]
}
