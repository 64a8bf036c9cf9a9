apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: flux-system
data:
  DOMAIN: staging.example.com
  SHOP_VERSION: 1.5.0
