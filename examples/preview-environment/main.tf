terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}

variable "pull_request" {
  description = "The number of the pull request."
  type        = number
}

variable "kubeconfig" {
  description = "The kubeconfig of the cluster for previews."
  type        = string
}

variable "images" {
  description = "The images that were built for the pull request."
  type = object({
    database   = optional(string, "postgres:17")
    migration  = optional(string, "registry.example.com/shop-migrations:main")
    shop       = optional(string, "registry.example.com/shop:main")
    smoke_test = optional(string, "registry.example.com/shop-smoke-test:main")
  })
  default = {}
}

variable "storage_class" {
  description = "The class of the database's claim, if not the cluster's default."
  type        = string
  default     = ""
}

variable "timeout" {
  description = "How long an apply may take."
  type        = string
  default     = "10m"
}

provider "gitops" {
  kubernetes = { config_path = var.kubeconfig }
}

locals {
  name = "shop-pr-${var.pull_request}"
}

resource "gitops_application" "preview" {
  name        = local.name
  destination = { namespace = local.name }

  sources = [{
    repo_url = "${path.module}/chart"
    helm     = { values = [yamlencode({ images = var.images, storageClass = var.storage_class })] }
  }]

  # Without this, the namespace and the claim would outlive the environment.
  sync_policy = { delete_data = true }

  timeouts = { create = var.timeout, update = var.timeout }
}

output "url" {
  description = "Where the shop answers, inside the cluster."
  value       = "http://shop.${gitops_application.preview.destination.namespace}.svc"
}
