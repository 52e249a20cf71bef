apiVersion: v1
kind: Service
metadata:
  name: {{ include "vaak.name" . }}
  labels: {{- include "vaak.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "vaak.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
