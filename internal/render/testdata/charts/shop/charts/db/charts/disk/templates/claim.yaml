apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Template.BasePath | replace "/" "-" }}
  labels: {region: {{ .Values.global.region | quote }}}
