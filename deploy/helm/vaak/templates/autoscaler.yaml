{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "vaak.name" . }}
  labels: {{- include "vaak.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: StatefulSet, name: {{ include "vaak.name" . }} }
  minReplicas: {{ .Values.replicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: { name: vaak_queued_streams }
        target: { type: AverageValue, averageValue: "{{ .Values.autoscaling.queuedStreams }}" }
    # By the queue alone, pods that were just enough to empty it would be taken away again.
    - type: Pods
      pods:
        metric: { name: vaak_live_streams }
        target: { type: AverageValue, averageValue: "{{ .Values.autoscaling.liveStreams }}" }
  behavior:
    scaleDown:
      stabilizationWindowSeconds: {{ .Values.autoscaling.scaleDownSeconds }}
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
{{- end }}
