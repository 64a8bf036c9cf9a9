# EKS makes gp2 the default StorageClass. A destroy makes it so again.
resource "gitops_patch" "gp2" {
  manifest = yamlencode({
    apiVersion = "storage.k8s.io/v1"
    kind       = "StorageClass"
    metadata = {
      name        = "gp2"
      annotations = { "storageclass.kubernetes.io/is-default-class" = "false" }
    }
  })
}
