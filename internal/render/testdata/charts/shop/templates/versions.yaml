apiVersion: v1
kind: ConfigMap
metadata:
  name: versions
data:
  nulls: {{ pick .Values "unset" "probes" | toJson | quote }}
  helm: {{ .Capabilities.HelmVersion.Version | trunc 2 }}
  chart: {{ pick (toJson .Chart | fromJson) "name" "Name" "IsRoot" | toJson | quote }}
  kept: |+
    a line, and a blank one

