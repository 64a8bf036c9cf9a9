# The id is <control_namespace>/<name>, with argocd: or flux: before it for those engines.
terraform import gitops_helm_source.charts gitops-system/charts
