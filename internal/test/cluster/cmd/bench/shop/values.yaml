replicas: 1
image: registry.example.com/shop
greeting: hello
password: not-a-real-one
resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 128Mi}
