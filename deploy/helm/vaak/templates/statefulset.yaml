{{- $name := include "vaak.name" . }}
{{- $leaveSeconds := 5 -}}
# A StatefulSet, so that each pod keeps its own downloads on a volume of any storage class.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "vaak.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "vaak.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "vaak.selector" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # A Service named api or vllm would otherwise set API_PORT or VLLM_PORT to a URL.
      enableServiceLinks: false
      # Longer than supervisord waits, which is the drain and 20 seconds more.
      terminationGracePeriodSeconds: {{ add $leaveSeconds .Values.drainSeconds 30 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise every start would open the stored recordings to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ . | quote }}
      {{- end }}
      imagePullSecrets:
        {{- range .Values.image.pullSecrets }}
        - name: {{ . | quote }}
        {{- else }} []
        {{- end }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
      containers:
        - name: vaak
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          ports:
            - { name: http, containerPort: 8080 }
          {{- with .Values.settingsSecret }}
          envFrom:
            - secretRef: { name: {{ . | quote }} }
          {{- end }}
          env:
            - { name: API_HOST, value: 0.0.0.0 }
            - { name: API_PORT, value: "8080" }
            - { name: VAAK_VOICE_DIR, value: /data/voices }
            - { name: VAAK_CACHE_DIR, value: /data/cache }
            - { name: VAAK_DRAIN_SECONDS, value: "{{ int .Values.drainSeconds }}" }
            {{- if .Values.keys.behindGateway }}
            - { name: VAAK_BEHIND_GATEWAY, value: "true" }
            {{- else }}
            - { name: VAAK_API_KEY_FILE, value: /keys/keys.txt }
            {{- end }}
            {{- range $setting, $value := .Values.settings }}
            - name: {{ $setting | quote }}
              value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
            {{- end }}
          startupProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: {{ div (add .Values.startupSeconds 4) 5 }}
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          # Patient, because the port is closed for a while when supervisord restarts the server.
          livenessProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 8
          lifecycle:
            # A draining server refuses new requests, so the pod first leaves the Service.
            preStop:
              exec: { command: [sleep, "{{ $leaveSeconds }}"] }
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - { name: models, mountPath: /data }
            # Mounted by name, or the mount inside it would make it a folder of root's.
            - { name: models, mountPath: /data/cache, subPath: cache }
            - { name: voices, mountPath: /data/voices, subPath: voices }
            # Shared, or each pod would design its own voice from the same description.
            - { name: voices, mountPath: /data/cache/designed-voices, subPath: designed-voices }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
            {{- if not .Values.keys.behindGateway }}
            # With a subPath, a changed Secret would never reach the pod.
            - { name: keys, mountPath: /keys, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: voices
          persistentVolumeClaim:
            claimName: {{ .Values.voices.existingClaim | default (printf "%s-voices" $name) | quote }}
        - { name: tmp, emptyDir: {} }
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: {{ .Values.sharedMemory | quote }} } }
        {{- if not .Values.keys.behindGateway }}
        - name: keys
          secret:
            secretName: {{ include "vaak.keySecret" . | quote }}
            defaultMode: 288 # 0440
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - metadata: { name: models }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.models.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.models.size | quote }} }
