# The id is <control_namespace>/<name>.
terraform import gitops_helm_source.charts gitops-system/charts
