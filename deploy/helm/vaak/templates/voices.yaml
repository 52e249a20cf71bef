{{- if not .Values.voices.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "vaak.name" . }}-voices
  labels: {{- include "vaak.labels" . | nindent 4 }}
  annotations:
    # What users stored cannot be made again, so it outlives the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.voices.accessMode }}]
  {{- with .Values.voices.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: { storage: {{ .Values.voices.size | quote }} }
{{- end }}
