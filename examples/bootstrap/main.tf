terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}

variable "kubeconfig" {
  description = "The kubeconfig of a cluster that has no Argo CD yet."
  type        = string
}

variable "repo_url" {
  description = "A git repository that has Applications in apps/ on main."
  type        = string
}

variable "argocd_version" {
  description = "The version of Argo CD's chart."
  type        = string
}

variable "chart_repository" {
  description = "Where that chart is."
  type        = string
  default     = "https://argoproj.github.io/argo-helm"
}

provider "gitops" {
  kubernetes = { config_path = var.kubeconfig }
}

locals {
  argocd = [{
    repo_url        = var.chart_repository
    chart           = "argo-cd"
    target_revision = var.argocd_version
    helm            = { release_name = "argocd" }
  }]
}

# Installs Argo CD, once. No later plan looks at it.
resource "gitops_application" "bootstrap" {
  name        = "argocd"
  engine      = "direct"
  destination = { namespace = "argocd" }
  sources     = local.argocd
  sync_policy = { bootstrap_only = true }
}

# Argo CD takes the same objects over, and from now on upgrades itself.
resource "gitops_application" "argocd" {
  name        = "argocd"
  engine      = "argocd"
  destination = { namespace = "argocd" }
  sources     = local.argocd

  # Its CRDs are too large for a client-side apply, and it cannot delete itself.
  sync_policy = { sync_options = ["ServerSideApply=true", "Delete=false"] }

  depends_on = [gitops_application.bootstrap]
}

resource "gitops_application" "apps" {
  name        = "apps"
  engine      = "argocd"
  destination = { namespace = "argocd" }
  sources     = [{ repo_url = var.repo_url, target_revision = "main", path = "apps" }]

  depends_on = [gitops_application.argocd]
}
