variable "git_token" {
  type      = string
  sensitive = true
}

provider "gitops" {
  kubernetes = { config_path = "~/.kube/config" }

  clusters = {
    prod-eu = { config_path = "~/.kube/config", config_context = "prod-eu", labels = { env = "prod" } }
  }

  repositories = [{ url = "https://git.example.com/acme/", username = "ci", password = var.git_token }]
}
