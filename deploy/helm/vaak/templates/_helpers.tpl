{{/* Short enough for the suffixes that Kubernetes gives a StatefulSet's pods and revisions. */}}
{{- define "vaak.name" -}}
{{- $name := ternary .Release.Name (printf "%s-vaak" .Release.Name) (contains "vaak" .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "vaak.selector" -}}
app.kubernetes.io/name: vaak
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "vaak.labels" -}}
{{ include "vaak.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- define "vaak.keySecret" -}}
{{ .Values.keys.existingSecret | default (printf "%s-keys" (include "vaak.name" .)) }}
{{- end }}

{{- define "vaak.mostReplicas" -}}
{{ ternary .Values.autoscaling.maxReplicas .Values.replicas .Values.autoscaling.enabled }}
{{- end }}
