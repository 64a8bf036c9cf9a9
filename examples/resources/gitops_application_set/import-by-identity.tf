import {
  to       = gitops_application_set.shops
  identity = { name = "shops", control_namespace = "gitops-system" }
}
