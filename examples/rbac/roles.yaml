# Two identities, and their rights in the control namespace. Apply this, and then
# either namespace.yaml for each destination, or cluster.yaml.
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
metadata: {name: gitops-plan, namespace: gitops-system}
rules:
  # Records, Helm sources and clusters.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gitops-apply, namespace: gitops-system}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, create, update, patch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-plan-records, namespace: gitops-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gitops-plan}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gitops-apply-records, namespace: gitops-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gitops-apply}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
---
# These two grant nothing until they are bound. Make their kinds those that you deploy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gitops-plan}
rules:
  - {apiGroups: [""], resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gitops-apply}
rules:
  - {apiGroups: [""], resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch, create, patch, delete]}
  # Only to say why something is not ready.
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
