# The id is <control_namespace>/<name>.
terraform import gitops_application.shop gitops-system/shop
