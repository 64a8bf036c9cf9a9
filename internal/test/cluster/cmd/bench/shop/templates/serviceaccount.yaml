apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
