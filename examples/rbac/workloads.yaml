# Under argocd and flux, the workloads are only read. Make the kinds those that you deploy.
# For each namespace that applications deliver to, which must exist:
#   kubectl apply --namespace shop --filename workloads.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gitops-plan-workloads}
rules:
  - {apiGroups: [""], resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gitops-apply-workloads}
rules:
  - {apiGroups: [""], resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch]}
  # Only to say why something is not ready.
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-plan-workloads}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-plan-workloads}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-apply-workloads}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-apply-workloads}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
