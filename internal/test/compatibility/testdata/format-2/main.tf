variable "stage" {
  description = "first, then stored, which the fixture holds."
  type        = string
}

locals {
  name = "format-2"
  git  = "http://git.example.test/deploy.git"
}

resource "gitops_application" "once" {
  name              = "once"
  control_namespace = local.name
  destination       = { namespace = local.name }
  sources           = [{ objects = [yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "once" } })] }]
  sync_policy       = { bootstrap_only = true }
}

resource "gitops_cluster" "home" {
  name              = "in-cluster"
  control_namespace = "argocd"
  labels            = { env = "prod" }
}

resource "gitops_application" "shop" {
  name        = "shop"
  engine      = "argocd"
  labels      = { team = "shop" }
  destination = { namespace = local.name }
  sources = [{
    repo_url        = local.git
    path            = "shop"
    target_revision = "main"
    helm            = { values = [yamlencode({ tag = "1", git = local.git })] }
  }]
  ignore_differences = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]
  sensitive_values   = yamlencode({ token = "fixture-token" })
  depends_on         = [gitops_application.once, gitops_cluster.home]
}

resource "gitops_application_set" "fleet" {
  name       = "fleet"
  engine     = "argocd"
  generators = [{ list = { elements = [{ env = "dev" }, { env = "prod" }] } }]
  template = {
    name        = "fleet-{{ .env }}"
    labels      = { env = "{{ .env }}" }
    destination = { namespace = local.name }
    sources     = [{ repo_url = local.git, path = "envs/{{ .env }}", target_revision = "main" }]
  }
  rolling_sync = [
    { match_labels = { env = "dev" } },
    { match_labels = { env = "prod" }, max_update = "50%" },
  ]
  depends_on = [gitops_application.once, gitops_cluster.home]
}

# Its update has failed halfway: the server refuses the port.
resource "gitops_application" "halfway" {
  name        = "halfway"
  engine      = "argocd"
  destination = { namespace = local.name }
  sources     = [{ repo_url = local.git, path = "halfway/${var.stage}", target_revision = "main" }]
  on_failure  = "keep"
  depends_on  = [gitops_application.once, gitops_cluster.home]
}

resource "gitops_helm_source" "charts" {
  name                = "charts"
  engine              = "flux"
  url                 = "oci://charts.example.test/charts"
  plain_http          = true
  interval            = "60m"
  username            = "tester"
  password_wo         = "fixture-login"
  password_wo_version = 1
}

resource "gitops_application" "queue" {
  name        = "queue"
  engine      = "flux"
  destination = { namespace = local.name }
  sources = [{
    repo_url        = gitops_helm_source.charts.url
    chart           = "queue"
    target_revision = "1.x"
    helm            = { values = [yamlencode({ tag = "1" })] }
  }]
  sensitive_values            = yamlencode({ token = "fixture-token" })
  sensitive_values_wo         = yamlencode({ licence = "fixture-licence" })
  sensitive_values_wo_version = 1
  depends_on                  = [gitops_application.once]
}

resource "gitops_application" "portal" {
  name        = "portal"
  engine      = "flux"
  destination = { namespace = "${local.name}-portal" }
  sources     = [{ repo_url = local.git, path = "portal", target_revision = "main" }]
}
