resource "gitops_application" "traefik" {
  name        = "traefik"
  destination = { namespace = "traefik" }
  sources     = [{ repo_url = "https://traefik.github.io/charts", chart = "traefik", target_revision = "37.1.0" }]
}

data "gitops_object" "ingress" {
  api_version = "v1"
  kind        = "Service"
  namespace   = "traefik"
  name        = "traefik"
  wait_for    = "has(status.loadBalancer.ingress)"
  depends_on  = [gitops_application.traefik]
}

output "address" {
  value = data.gitops_object.ingress.object.status.loadBalancer.ingress[0].ip
}
