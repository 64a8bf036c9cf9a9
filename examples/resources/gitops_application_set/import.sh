# The id is <control_namespace>/<name>.
terraform import gitops_application_set.shops gitops-system/shops
