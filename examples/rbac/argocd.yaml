# In place of roles.yaml, for the argocd engine: two identities, and their rights in
# Argo CD's namespace. Apply this, and then workloads.yaml for each destination.
apiVersion: v1
kind: Namespace
metadata: {name: gitops-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: gitops-plan, namespace: gitops-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: gitops-apply, namespace: gitops-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gitops-plan, namespace: argocd}
rules:
  # Records, Helm sources and clusters.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-cm], verbs: [get]}
  - {apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gitops-apply, namespace: argocd}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, create, update, patch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, delete]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-cm], verbs: [get]}
  - {apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [get, list, watch, create, patch, delete]}
  # Only to tell a slow controller from one that is not running.
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-plan, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gitops-plan}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-apply, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gitops-apply}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
