{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "docparse.fullname" $ }}-operator
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- merge (deepCopy .labels) (include "docparse.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: docparse, app.kubernetes.io/component: operator}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .interval }}
      # The same series whichever pod runs the operator. In a new series, increase() would miss
      # all that the new pod counted before its first scrape.
      relabelings:
        - {action: replace, targetLabel: job, replacement: docparse-operator}
        - {action: replace, targetLabel: instance, replacement: operator}
        - {action: labeldrop, regex: pod}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "docparse.fullname" $ }}-workloads
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- merge (deepCopy .labels) (include "docparse.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  namespaceSelector:
    {{- if $.Values.watchNamespaces }}
    matchNames: {{ toJson $.Values.watchNamespaces }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels: {app.kubernetes.io/name: docparse}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [work, triton, receiver]}
  podMetricsEndpoints:
    - port: triton-metrics
      interval: {{ .interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: docparse-triton}
    - port: metrics
      interval: {{ .interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: docparse-receiver}
{{- end }}
{{- end }}
