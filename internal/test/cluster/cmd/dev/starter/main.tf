terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}

# These change with each start of the cluster, and come from the environment.
variable "kubeconfig" { type = string }
variable "repo_url" { type = string }
variable "repo_ca_certificate" { type = string }
variable "cache_dir" { type = string }

provider "gitops" {
  kubernetes   = { config_path = var.kubeconfig }
  repositories = [{ url = var.repo_url, ca_certificate = var.repo_ca_certificate }]
  cache_dir    = var.cache_dir
}

resource "gitops_application" "shop" {
  name        = "shop"
  destination = { namespace = "shop" }
  sources = [{
    repo_url        = var.repo_url
    path            = "shop"
    target_revision = "main"
  }]
}
