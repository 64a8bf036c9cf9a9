apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum | quote }}
    spec:
      containers:
        - name: main
          image: "shop:{{ .Values.tag }}"
          resources:
            limits: {cpu: 1000m}
          {{- if eq .Values.tag "1" }}
          env: [{name: RETIRED, value: "true"}]
          {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kept
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-wave: "-1"
