terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}

variable "charts" {
  description = "The repository of each chart."
  type        = object({ external_dns = string, traefik = string })
  default = {
    external_dns = "https://kubernetes-sigs.github.io/external-dns"
    traefik      = "https://traefik.github.io/charts"
  }
}

variable "former_default_class" {
  description = "The StorageClass that the cluster comes with."
  type        = string
  default     = "gp2"
}

provider "gitops" {
  kubernetes = {
    host                   = terraform_data.cluster.output.host
    cluster_ca_certificate = terraform_data.cluster.output.ca_certificate
    token                  = var.token
  }
}

# When the role is replaced, the plan hides only the objects that print it.
resource "gitops_application" "external_dns" {
  name        = "external-dns"
  destination = { namespace = "external-dns" }
  sources = [{
    repo_url        = var.charts.external_dns
    chart           = "external-dns"
    target_revision = "1.19.0"
    helm = {
      string_parameters = {
        "serviceAccount.annotations.eks\\.amazonaws\\.com/role-arn" = terraform_data.dns_role.output
      }
    }
  }]
}

resource "gitops_application" "traefik" {
  name        = "traefik"
  destination = { namespace = "traefik" }
  sources     = [{ repo_url = var.charts.traefik, chart = "traefik", target_revision = "37.1.0" }]
}

data "gitops_object" "ingress" {
  api_version = "v1"
  kind        = "Service"
  namespace   = "traefik"
  name        = "traefik"
  wait_for    = "has(status.loadBalancer.ingress)"
  depends_on  = [gitops_application.traefik]
}

resource "gitops_patch" "former_default_class" {
  manifest = yamlencode({
    apiVersion = "storage.k8s.io/v1"
    kind       = "StorageClass"
    metadata = {
      name        = var.former_default_class
      annotations = { "storageclass.kubernetes.io/is-default-class" = "false" }
    }
  })
}

locals {
  load_balancer = data.gitops_object.ingress.object.status.loadBalancer.ingress[0]
}

output "ingress_address" {
  description = "Where DNS records should point. Some clouds give a host name, and others an IP address."
  value       = try(local.load_balancer.hostname, local.load_balancer.ip)
}
