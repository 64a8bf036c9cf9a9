import {
  to       = gitops_application.shop
  identity = { name = "shop", control_namespace = "gitops-system" }
}
