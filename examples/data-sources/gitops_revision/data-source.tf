data "gitops_revision" "main" {
  repo_url        = "https://git.example.com/acme/deploy"
  target_revision = "main"
}

resource "gitops_application" "shop" {
  name    = "shop"
  sources = [{ repo_url = data.gitops_revision.main.repo_url, path = "shop", target_revision = data.gitops_revision.main.revision }]
}
