configMapGenerator:
  - name: dev
    literals: [env=dev]
    options: {disableNameSuffixHash: true}
