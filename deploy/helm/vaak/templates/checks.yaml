{{- /* Values that would leave the server open, lose what users stored, or never work. */ -}}
{{- $keys := .Values.keys }}
{{- if not (and .Values.image.repository .Values.image.tag) }}
  {{- fail "Set image.repository and image.tag to an image that you built from Vaak's Dockerfile." }}
{{- end }}

{{- if ne 1 (len (compact (list $keys.existingSecret $keys.file $keys.behindGateway))) }}
  {{- fail "Set exactly one of keys.existingSecret, keys.file and keys.behindGateway." }}
{{- end }}
{{- if and $keys.behindGateway (ne .Values.service.type "ClusterIP") }}
  {{- fail "With keys.behindGateway there are no keys, so service.type must be ClusterIP." }}
{{- end }}
{{- if and $keys.file .Values.monitoring.podMonitor (not $keys.metricsKey) }}
  {{- fail "The PodMonitor needs keys.metricsKey: a key that has metrics=all in keys.file." }}
{{- end }}
{{- if and .Values.monitoring.alerts (not .Values.monitoring.podMonitor) }}
  {{- fail "monitoring.alerts watches the job that monitoring.podMonitor makes, so set that too." }}
{{- end }}

{{- if and (gt (int (include "vaak.mostReplicas" .)) 1) (ne .Values.voices.accessMode "ReadWriteMany") }}
  {{- fail "Several pods must share their stored voices and dictionaries. Set voices.accessMode=ReadWriteMany, with a storage class that has it." }}
{{- end }}
{{- if .Values.autoscaling.enabled }}
  {{- if or (lt (int .Values.replicas) 1) (gt (int .Values.replicas) (int .Values.autoscaling.maxReplicas)) }}
    {{- fail "With autoscaling, replicas must be from 1 to autoscaling.maxReplicas." }}
  {{- end }}
{{- end }}

{{- $instead := dict
  "API_HOST" "Use service.type."
  "API_PORT" "Use service.port."
  "VAAK_PUBLISHED_HOST" "Use service.type."
  "VAAK_API_KEY" "Use keys."
  "VAAK_API_KEY_FILE" "Use keys."
  "VAAK_BEHIND_GATEWAY" "Use keys.behindGateway."
  "VAAK_DRAIN_SECONDS" "Use drainSeconds."
  "VAAK_VOICE_DIR" "Use voices."
  "VAAK_CACHE_DIR" "Use models."
  "VAAK_TLS_CERT" "End TLS at your ingress."
  "VAAK_TLS_KEY" "End TLS at your ingress."
  "VAAK_TOKEN_KEY" "Put it in settingsSecret."
  "HF_TOKEN" "Put it in settingsSecret."
}}
{{- /* Other names may be meant for a library, as VLLM_ ones are. */}}
{{- $known := list
  "SNAC_COMPILE" "SNAC_DEVICE" "SNAC_DTYPE" "SNAC_MODEL" "SNAC_WINDOW_SIZE" "SNAC_WORKERS"
  "VAAK_API_KEY" "VAAK_API_KEY_FILE" "VAAK_ASR_MODEL" "VAAK_BEHIND_GATEWAY" "VAAK_CACHE_DIR"
  "VAAK_CACHE_MB" "VAAK_CORS_ORIGINS" "VAAK_DATA_PARALLEL_SIZE" "VAAK_DEFAULT_VOICE"
  "VAAK_DRAIN_SECONDS" "VAAK_IDLE_SECONDS" "VAAK_LAYOUT" "VAAK_LOG_JSON" "VAAK_LOUDNESS"
  "VAAK_MAX_QUEUE" "VAAK_MAX_STREAMS" "VAAK_MODEL" "VAAK_OPEN_LISTS" "VAAK_OTLP_ENDPOINT"
  "VAAK_PRELOAD" "VAAK_PRONUNCIATIONS" "VAAK_PUBLISHED_HOST" "VAAK_QUEUE_SECONDS"
  "VAAK_SEND_SECONDS" "VAAK_SPEECH_HEAD" "VAAK_STALL_SECONDS" "VAAK_TLS_CERT" "VAAK_TLS_KEY"
  "VAAK_TOKEN_API" "VAAK_TOKEN_KEY" "VAAK_TOKEN_SERVER" "VAAK_UNLOAD_SECONDS" "VAAK_VOICE_ALIASES"
  "VAAK_VOICE_DIR"
}}
{{- range $name, $_ := .Values.settings }}
  {{- with get $instead (upper $name) }}
    {{- fail (printf "%s cannot be in settings. %s" $name .) }}
  {{- end }}
  {{- if and (regexMatch "^(VAAK|SNAC)_" (upper $name)) (not (has (upper $name) $known)) }}
    {{- fail (printf "settings.%s is not a setting of Vaak. DEPLOYMENT.md lists them." $name) }}
  {{- end }}
{{- end }}
