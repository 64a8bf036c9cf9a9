apiVersion: apps/v1
kind: Deployment
metadata:
  name: queue
spec:
  replicas: 1
  selector:
    matchLabels: {app: queue}
  template:
    metadata:
      labels: {app: queue}
    spec:
      containers:
        - name: main
          image: "queue:{{ .Values.tag }}"
          resources:
            limits: {cpu: 1000m}
