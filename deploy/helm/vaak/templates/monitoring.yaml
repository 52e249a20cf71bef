{{- $name := include "vaak.name" . }}
{{- $labels := merge (include "vaak.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "vaak.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      interval: 15s
      {{- if not .Values.keys.behindGateway }}
      authorization:
        credentials: { name: {{ include "vaak.keySecret" . | quote }}, key: metrics-key }
      {{- end }}
{{- end }}
{{- if .Values.monitoring.alerts }}
{{- /* The operator names a PodMonitor's job after its namespace and name. */}}
{{- $job := printf `job="%s/%s"` .Release.Namespace $name }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | replace `job=~".*vaak.*"` $job | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels:
    {{- include "vaak.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  vaak.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
