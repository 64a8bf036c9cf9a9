apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: flux-system
data:
  DOMAIN: production.example.com
  SHOP_VERSION: 1.4.2
