# A Prometheus rule file. The chart wraps it in a PrometheusRule; it also loads as it is.
groups:
  - name: docparse
    rules:
      - alert: DocparseOperatorDown
        expr: absent(up{job="docparse-operator"} == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The operator is down, so no step of any job can start.
          runbook: docs/monitoring.md#docparseoperatordown

      - alert: DocparseReconcileFailing
        expr: sum by (subject) (increase(docparse_operator_reconcile_errors_total[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The operator keeps failing to reconcile ({{ $labels.subject }}).
          runbook: docs/monitoring.md#docparsereconcilefailing

      - alert: DocparseJobFailed
        expr: max by (resource_namespace, name) (docparse_job_failed) == 1
        labels: {severity: warning}
        annotations:
          summary: The job {{ $labels.resource_namespace }}/{{ $labels.name }} has failed.
          runbook: docs/monitoring.md#docparsejobfailed

      - alert: DocparseJobBlocked
        expr: max by (resource_namespace, name) (docparse_job_blocked) == 1
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: No pod of the job {{ $labels.resource_namespace }}/{{ $labels.name }} can start.
          runbook: docs/monitoring.md#docparsejobblocked

      - alert: DocparseJobStalled
        expr: |
          max by (resource_namespace, name) (docparse_job_workers) > 0
          and sum by (resource_namespace, name) (changes(docparse_job_documents[10m])) == 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The job {{ $labels.resource_namespace }}/{{ $labels.name }} has workers, but no shard has ended for two hours.
          runbook: docs/monitoring.md#docparsejobstalled

      - alert: DocparseDocumentsFailing
        expr: |
          (sum(increase(docparse_documents_total{status=~"failed|partial"}[1h])) >= 10)
          / sum(increase(docparse_documents_total{status=~"parsed|failed|partial"}[1h])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of the last hour's documents failed or are partial.
          runbook: docs/monitoring.md#docparsedocumentsfailing

      - alert: DocparseTextLost
        expr: |
          (sum(increase(docparse_text_coverage_ratio_bucket{le="0.95"}[1h])) >= 10)
          / sum(increase(docparse_text_coverage_ratio_count[1h])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of the last hour's pages have 5% or more of their text in no block.
          runbook: docs/monitoring.md#docparsetextlost

      - alert: DocparseTritonSaturated
        expr: |
          sum by (namespace) (rate(nv_inference_queue_duration_us{job="docparse-triton"}[5m]))
          / sum by (namespace) (rate(nv_inference_request_success{job="docparse-triton"}[5m])) > 5e6
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Requests wait more than 5 s in Triton's queue in {{ $labels.namespace }}.
          runbook: docs/monitoring.md#docparsetritonsaturated

      - alert: DocparseTriggerUnhealthy
        expr: min by (resource_namespace, name) (docparse_trigger_healthy) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The trigger {{ $labels.resource_namespace }}/{{ $labels.name }} is not healthy, so uploads may wait.
          runbook: docs/monitoring.md#docparsetriggerunhealthy

      - alert: DocparseEventsRefused
        expr: sum by (namespace, outcome) (increase(docparse_receiver_events_total{outcome=~"unauthorized|too_large|invalid"}[10m])) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: A receiver in {{ $labels.namespace }} keeps refusing events ({{ $labels.outcome }}).
          runbook: docs/monitoring.md#docparseeventsrefused

      - alert: DocparseResultsLate
        expr: histogram_quantile(0.5, sum by (le) (rate(docparse_result_lag_seconds_bucket[30m]))) > 900
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Half of all uploads wait more than 15 minutes for their result.
          runbook: docs/monitoring.md#docparseresultslate
