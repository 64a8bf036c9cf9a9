data "gitops_render" "platform" {
  name         = "platform"
  sources      = [{ repo_url = "https://git.example.com/acme/deploy", path = "platform" }]
  kube_version = "1.34.0"
}

output "applications" {
  value = data.gitops_render.platform.applications
}
