variable "stage" {
  description = "first, then stored, which the fixture holds, then upgraded, which a later release applies."
  type        = string
}

locals {
  name     = "format-1"
  git      = "http://git.example.test/deploy.git"
  upgraded = var.stage == "upgraded"
}

resource "gitops_helm_source" "charts" {
  name                = "charts"
  control_namespace   = local.name
  url                 = "http://charts.example.test/charts"
  username            = "tester"
  password_wo         = "fixture-login"
  password_wo_version = local.upgraded ? 2 : 1
}

resource "gitops_cluster" "home" {
  name              = "in-cluster"
  control_namespace = local.name
  labels            = { env = "prod" }
  annotations       = { region = local.upgraded ? "north" : "west" }
}

resource "gitops_application" "shop" {
  name              = "shop"
  control_namespace = local.name
  destination       = { namespace = local.name }
  sources = [{
    repo_url        = gitops_helm_source.charts.url
    chart           = "shop"
    target_revision = "1.x"
    helm            = { values = [yamlencode({ tag = local.upgraded ? "2" : "1", git = local.git })] }
  }]
  ignore_differences          = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]
  sensitive_values            = yamlencode({ token = "fixture-token" })
  sensitive_values_wo         = yamlencode({ licence = "fixture-licence" })
  sensitive_values_wo_version = 1
  rotate_generated            = "once"
}

resource "gitops_application_set" "fleet" {
  name              = "fleet"
  control_namespace = local.name
  generators = [{ matrix = { generators = [
    { clusters = { selector = { match_labels = { env = "prod" } } } },
    { list = { elements = [{ env = "dev" }, { env = "prod" }] } },
  ] } }]
  template = {
    name        = "fleet-{{ .env }}"
    labels      = { env = "{{ .env }}" }
    destination = { namespace = local.name }
    sources = [{
      repo_url        = local.git
      path            = "envs/{{ .env }}"
      target_revision = "main"
      kustomize       = { common_annotations = { region = "{{ .metadata.annotations.region }}" } }
    }]
  }
  rolling_sync = [
    { match_labels = { env = "dev" } },
    { match_labels = { env = "prod" }, max_update = "50%" },
  ]
  depends_on = [gitops_cluster.home]
}

# Its update has failed halfway: the server refuses the port.
resource "gitops_application" "halfway" {
  name              = "halfway"
  control_namespace = local.name
  destination       = { namespace = local.name }
  sources = [{ objects = [
    yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = var.stage == "first" ? "before" : "after" } }),
    yamlencode({
      apiVersion = "v1", kind = "Service", metadata = { name = "halfway" }
      spec       = { clusterIP = "None", ports = [{ port = var.stage == "stored" ? 123456 : 80 }] }
    }),
  ] }]
}
