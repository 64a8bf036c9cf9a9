replicas: 1
tag: latest
host: localhost
