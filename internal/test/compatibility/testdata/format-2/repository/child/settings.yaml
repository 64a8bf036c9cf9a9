apiVersion: v1
kind: ConfigMap
metadata:
  name: child
data:
  colour: green
