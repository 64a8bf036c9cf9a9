region: eu-north
regionSize: small
cluster: in-cluster
