namespace: shop
resources:
  - release.yaml
  - values.yaml
