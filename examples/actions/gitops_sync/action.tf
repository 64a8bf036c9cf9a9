# terraform apply -invoke=action.gitops_sync.shop
action "gitops_sync" "shop" {
  config {
    id        = "gitops-system/shop" # or gitops_application.shop.id
    run_hooks = true
  }
}
