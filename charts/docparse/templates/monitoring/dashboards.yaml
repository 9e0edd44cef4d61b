{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "docparse.fullname" $ }}-dashboards
  namespace: {{ .namespace | default $.Release.Namespace }}
  labels:
    {{- merge (deepCopy .labels) (include "docparse.labels" $ | fromYaml) | toYaml | nindent 4 }}
  annotations:
    {{- toYaml .annotations | nindent 4 }}
data:
  {{- range $path, $_ := $.Files.Glob "dashboards/*.json" }}
  docparse-{{ base $path }}: {{ $.Files.Get $path | fromJson | toJson | quote }}
  {{- end }}
{{- end }}
{{- end }}
