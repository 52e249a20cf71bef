{{- if gt (int (include "vaak.mostReplicas" .)) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "vaak.name" . }}
  labels: {{- include "vaak.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "vaak.selector" . | nindent 6 }}
{{- end }}
