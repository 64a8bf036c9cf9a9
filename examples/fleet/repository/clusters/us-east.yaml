region: us-east
regionSize: medium
cluster: us
