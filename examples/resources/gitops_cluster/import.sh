# The id is <control_namespace>/<name>, with argocd: or flux: before it for those engines.
terraform import gitops_cluster.home gitops-system/in-cluster
