apiVersion: v1
kind: Service
metadata:
  name: shop
  annotations:
    argocd.argoproj.io/sync-wave: "2"
spec:
  selector: {app: shop}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  annotations:
    argocd.argoproj.io/sync-wave: "2"
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: shop
          image: {{ quote .Values.images.shop }}
          envFrom: [{secretRef: {name: database}}]
          readinessProbe:
            tcpSocket: {port: 8080}
