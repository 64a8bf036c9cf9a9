image: registry.example.com/shop:1.0.0
replicas: 2
greeting: Welcome
password: never-in-a-plan
