{{- $old := lookup "v1" "Secret" .Release.Namespace "queue" }}
apiVersion: v1
kind: Secret
metadata:
  name: queue
data:
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc | quote }}{{ end }}
