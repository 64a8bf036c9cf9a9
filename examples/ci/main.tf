terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
  # Add a remote backend: plan and apply run on different machines.
}

variable "repo_url" {
  description = "This repository."
  type        = string
}

variable "git_username" {
  type    = string
  default = "x-access-token"
}

variable "git_token" {
  description = "Reads this repository. It is in neither plan nor state, so each job brings its own."
  type        = string
  ephemeral   = true
}

variable "pull_request_commit" {
  description = "The commit to plan in place of main."
  type        = string
  default     = null
}

# The cluster comes from KUBE_CONFIG_PATH, so that plan and apply can have different rights.
provider "gitops" {
  repositories = [{ url = var.repo_url, username = var.git_username, password = var.git_token }]

  # The saved plan ships this commit. Once it is merged, main has the same objects.
  source_overrides = var.pull_request_commit == null ? [] : [{
    repo_url         = var.repo_url
    target_revisions = ["HEAD", "main"]
    revision         = var.pull_request_commit
    allow_apply      = true
  }]
}

resource "gitops_application" "root" {
  name        = "root"
  destination = { namespace = "argocd" }
  sources     = [{ repo_url = var.repo_url, path = "apps", target_revision = "main" }]
}
