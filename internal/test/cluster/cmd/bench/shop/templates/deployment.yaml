apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "shop.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "shop.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print $.Template.BasePath "/configmap.yaml") . | sha256sum }}
    spec:
      serviceAccountName: {{ include "shop.name" . }}
      containers:
        - name: shop
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef:
                name: {{ include "shop.name" . }}
            - secretRef:
                name: {{ include "shop.name" . }}
          readinessProbe:
            httpGet: {path: /, port: http}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
