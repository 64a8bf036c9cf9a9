---
# The node has room for any test.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-ready
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - jq: {key: .status.conditions, operator: DoesNotExist}
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          {{ $room := `{cpu: "10000", memory: 100Ti, ephemeral-storage: 100Ti, pods: "50000"}` }}
          capacity: {{ $room }}
          allocatable: {{ $room }}
          conditions:
            - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "{{ Now }}"}
