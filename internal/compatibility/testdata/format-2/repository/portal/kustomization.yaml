resources: [portal.yaml]
