# For each namespace that applications deliver to, which must exist:
#   kubectl apply --namespace shop --filename namespace.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-plan}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-plan}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-apply}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-apply}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
