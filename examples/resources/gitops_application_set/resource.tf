resource "gitops_application_set" "shops" {
  name       = "shops"
  generators = [{ list = { elements = [{ env = "dev" }, { env = "prod" }] } }]

  template = {
    name        = "shop-{{ .env }}"
    labels      = { env = "{{ .env }}" }
    destination = { namespace = "shop-{{ .env }}" }
    sources     = [{ repo_url = "https://git.example.com/acme/deploy", path = "envs/{{ .env }}" }]
  }

  rolling_sync = [
    { match_labels = { env = "dev" } },
    { match_labels = { env = "prod" }, max_update = "25%" },
  ]
}
