variable "vpc_id" {
  type = string
}

resource "gitops_cluster" "home" {
  name        = "in-cluster"
  labels      = { enable_cert_manager = "true" }
  annotations = { vpc_id = var.vpc_id }
}

resource "gitops_application_set" "cert_manager" {
  name       = "cert-manager"
  generators = [{ clusters = { selector = { match_labels = { enable_cert_manager = "true" } } } }]

  template = {
    name        = "cert-manager-{{ .name }}"
    destination = { name = "{{ .name }}", namespace = "cert-manager" }
    sources     = [{ repo_url = "https://charts.jetstack.io", chart = "cert-manager", target_revision = "1.x" }]
  }

  depends_on = [gitops_cluster.home]
}
