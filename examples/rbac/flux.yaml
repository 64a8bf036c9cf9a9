# In place of roles.yaml, for the flux engine: two identities, and their rights in
# Flux's namespace. Apply this, and then workloads.yaml for each destination.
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
metadata: {name: gitops-plan, namespace: flux-system}
rules:
  # Records, Helm sources, clusters and hidden values.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [gitrepositories, helmrepositories, ocirepositories], verbs: [get, list]}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [get, list]}
  - {apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gitops-apply, namespace: flux-system}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, delete]}
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [gitrepositories, helmrepositories, ocirepositories], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get, list, watch, create, patch, delete]}
  # Flux makes and deletes these.
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [helmcharts], verbs: [get, list, watch, patch]}
  # Only to tell a slow controller from one that is not running.
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-plan, namespace: flux-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gitops-plan}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-apply, namespace: flux-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gitops-apply}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
