---
# An external provisioner. Kubernetes sets the annotation when a claim is due,
# which for WaitForFirstConsumer is once a pod uses it, and does the binding.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: volume-provision
spec:
  resourceRef: {apiGroup: v1, kind: PersistentVolumeClaim}
  selector:
    matchAnnotations:
      volume.kubernetes.io/storage-provisioner: testcluster.example.com/volumes
    matchExpressions:
      - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - jq: {key: .spec.volumeName, operator: DoesNotExist}
  steps:
    - apply:
        template: |
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: pvc-{{ .metadata.uid }}
            annotations:
              pv.kubernetes.io/provisioned-by: testcluster.example.com/volumes
          spec:
            storageClassName: {{ Quote .spec.storageClassName }}
            accessModes: {{ toJson .spec.accessModes }}
            volumeMode: {{ .spec.volumeMode }}
            capacity:
              storage: {{ Quote .spec.resources.requests.storage }}
            persistentVolumeReclaimPolicy: Delete
            hostPath:
              path: /volumes/{{ .metadata.uid }}
            claimRef:
              apiVersion: v1
              kind: PersistentVolumeClaim
              namespace: {{ Quote .metadata.namespace }}
              name: {{ Quote .metadata.name }}
              uid: {{ Quote .metadata.uid }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: volume-reclaim
spec:
  resourceRef: {apiGroup: v1, kind: PersistentVolume}
  selector:
    matchAnnotations:
      pv.kubernetes.io/provisioned-by: testcluster.example.com/volumes
    matchExpressions:
      - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - jq: {key: .status.phase, operator: In, values: [Released]}
      - jq: {key: .spec.persistentVolumeReclaimPolicy, operator: In, values: [Delete]}
  steps:
    - delete: true
