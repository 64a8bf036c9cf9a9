apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-values
data:
  values.yaml: |
    tag: ${SHOP_VERSION}
    host: shop.${DOMAIN}
