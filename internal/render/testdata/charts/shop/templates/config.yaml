apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ template "common.name" . }}
  labels:
    {{- include "common.labels" . | nindent 4 }}
data:
  greeting: {{ tpl .Values.greeting . | quote }}
  app.ini: |
    {{- tpl (.Files.Get "files/app.ini") . | nindent 4 }}
  {{- (.Files.Glob "files/conf/*").AsConfig | nindent 2 }}
  lines: {{ .Files.Lines "files/conf/a.conf" | len | quote }}
  subcharts: {{ keys .Subcharts | sortAlpha | join " " }}
  imported: {{ .Values.port | quote }}
  released: {{ toDate "2006-01-02" "2020-02-28" | dateModify "48h" | htmlDate | quote }}
  existing: {{ lookup "v1" "Secret" .Release.Namespace "none" | toJson | quote }}
  cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}
{{- range .Values.extra }}
---
{{ tpl (toYaml .) $ }}
{{- end }}
