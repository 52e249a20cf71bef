{{- if .Values.keys.file }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "vaak.keySecret" . }}
  labels: {{- include "vaak.labels" . | nindent 4 }}
data:
  keys.txt: {{ .Values.keys.file | b64enc | quote }}
  {{- with .Values.keys.metricsKey }}
  metrics-key: {{ trim . | b64enc | quote }}
  {{- end }}
{{- end }}
