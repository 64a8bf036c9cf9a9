# In place of namespace.yaml: every namespace, and the making of new ones.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gitops-plan-cluster}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  # Whether a claim waits for its first consumer.
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gitops-apply-cluster}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, create, patch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gitops-plan}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-plan}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gitops-plan-cluster}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-plan-cluster}
subjects: [{kind: ServiceAccount, name: gitops-plan, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gitops-apply}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-apply}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gitops-apply-cluster}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gitops-apply-cluster}
subjects: [{kind: ServiceAccount, name: gitops-apply, namespace: gitops-system}]
