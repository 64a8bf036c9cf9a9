configMapGenerator:
  - name: prod
    literals: [env=prod]
    options: {disableNameSuffixHash: true}
