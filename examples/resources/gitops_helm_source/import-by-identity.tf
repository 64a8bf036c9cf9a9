import {
  to       = gitops_helm_source.charts
  identity = { name = "charts", control_namespace = "gitops-system" }
}
