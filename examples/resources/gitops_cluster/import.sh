# The id is <control_namespace>/<name>.
terraform import gitops_cluster.home gitops-system/in-cluster
