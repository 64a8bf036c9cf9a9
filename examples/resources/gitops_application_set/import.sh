# The id is <control_namespace>/<name>, with argocd: or flux: before it for those engines.
terraform import gitops_application_set.shops gitops-system/shops
