region: eu-west
regionSize: medium
cluster: in-cluster
