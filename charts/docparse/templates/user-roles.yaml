{{- if .Values.rbac.aggregate }}
{{- range $role, $verbs := dict "view" "get, list, watch" "edit" "get, list, watch, create, update, patch, delete, deletecollection" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "docparse.fullname" $ }}-{{ $role }}
  labels: {{- include "docparse.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [docparse.dev]
    resources: [docparsejobs, docparsetriggers]
    verbs: [{{ $verbs }}]
{{- end }}
{{- end }}
