# The id is <control_namespace>/<name>, with argocd: or flux: before it for those engines.
terraform import gitops_application.shop gitops-system/shop

# A release that Helm has installed: helm:<namespace>/<release>.
terraform import gitops_application.shop helm:shop/shop
