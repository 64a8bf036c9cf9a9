apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  password: {{ randAlphaNum 20 | quote }}
  token: {{ .Values.token | quote }}
  licence: {{ .Values.licence | quote }}
  {{- range list "reader" "writer" }}
  {{ . }}: {{ uuidv4 | quote }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: reused
data:
  {{- $old := lookup "v1" "Secret" .Release.Namespace "reused" }}
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 16 | b64enc | quote }}{{ end }}
