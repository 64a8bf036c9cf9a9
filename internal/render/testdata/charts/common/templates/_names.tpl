{{- define "common.name" -}}
  {{ .Release.Name }}-{{ .Chart.Name }}
{{- end }}

{{- define "common.labels" -}}
name: {{ template "common.name" . }}
chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- range $key, $value := .Values.global.labels }}
{{ $key }}: {{ $value | quote }}
{{- end }}
{{- end }}
