terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}

variable "repo_url" {
  description = "A git repository that holds the contents of ./repository."
  type        = string
}

variable "kubeconfigs" {
  description = "The kubeconfig of the home cluster, and of the cluster named us."
  type        = object({ home = string, us = string })
}

variable "engine" {
  description = "Who applies: direct, or argocd."
  type        = string
  default     = "direct"
}

variable "preview_branch" {
  description = "A branch to plan in place of main, such as a pull request's."
  type        = string
  default     = null
}

provider "gitops" {
  kubernetes = { config_path = var.kubeconfigs.home }
  clusters   = { us = { config_path = var.kubeconfigs.us } }
  engine     = var.engine

  source_overrides = var.preview_branch == null ? [] : [{ repo_url = var.repo_url, revision = var.preview_branch }]
}

# One application for each file in clusters/. Each is a chart of Applications.
resource "gitops_application_set" "fleet" {
  name = "fleet"

  generators = [{
    git = { repo_url = var.repo_url, revision = "main", files = [{ path = "clusters/*.yaml" }] }
  }]

  template = {
    name        = "{{ .region }}"
    labels      = { regionSize = "{{ .regionSize }}" }
    destination = { name = "{{ .cluster }}", namespace = "argocd" }
    sources = [{
      repo_url        = var.repo_url
      target_revision = "main"
      path            = "region"
      helm = {
        value_files = ["/clusters/{{ .path.filename }}"]
        parameters  = { repoURL = var.repo_url }
      }
    }]
  }

  rolling_sync = [
    { match_labels = { regionSize = "small" } },
    { match_labels = { regionSize = "medium" }, max_update = "50%" },
  ]

  preserve_resources_on_deletion = true
}
