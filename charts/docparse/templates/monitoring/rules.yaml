{{- with .Values.monitoring.rules }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "docparse.fullname" $ }}
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- merge (deepCopy .labels) (include "docparse.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- $.Files.Get "alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
