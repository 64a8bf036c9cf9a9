global:
  region: eu
  labels: {team: shop}
replicas: 1000000
resources:
  limits: {cpu: 1, memory: 1Gi}
greeting: "{{ .Release.Name }} in {{ tpl .Values.place . }}"
place: "{{ .Values.global.region | upper }}"
extra:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: '{{ include "common.name" . }}-extra'
orders:
  size: 5
  settings: {fromParent: a}
unset: null
probes: {path: /, port: null, tls: {ca: null}}
