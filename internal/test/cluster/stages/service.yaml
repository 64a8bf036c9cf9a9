---
# The address is one reserved for documentation; nothing answers there.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: load-balancer-address
spec:
  resourceRef: {apiGroup: v1, kind: Service}
  selector:
    matchExpressions:
      - jq: {key: .spec.type, operator: In, values: [LoadBalancer]}
      - jq: {key: .status.loadBalancer.ingress, operator: DoesNotExist}
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          loadBalancer:
            ingress:
              - ip: 192.0.2.1
