import {
  to       = gitops_cluster.home
  identity = { name = "in-cluster", control_namespace = "gitops-system" }
}
