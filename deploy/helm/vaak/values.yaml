# These suit the Dockerfile's target cpu. For the target gpu, add values-gpu.yaml.

# No image is published, so build one and name it here.
image:
  repository: ""
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Give exactly one of existingSecret, file and behindGateway.
keys:
  # A Secret whose item keys.txt is a key file. For the PodMonitor, its item metrics-key is a key
  # that has metrics=all in that file.
  existingSecret: ""
  # Or the contents of those two items, from which the chart makes the Secret.
  file: ""
  metricsKey: ""
  # Or no keys, if your own gateway checks every caller and nothing else can reach the pods.
  behindGateway: false

# Vaak's settings, such as VAAK_PRELOAD: hi_female.
settings: {}
# A Secret whose items are settings, such as HF_TOKEN.
settingsSecret: ""

# More than one needs voices.accessMode: ReadWriteMany.
replicas: 1

# It needs voices.accessMode: ReadWriteMany, and an adapter that serves Prometheus's metrics to
# Kubernetes. The pods then number from `replicas` to `maxReplicas`.
autoscaling:
  enabled: false
  maxReplicas: 4
  queuedStreams: 1
  liveStreams: 8
  scaleDownSeconds: 600

# How long a pod may take to become ready, which at first includes the download.
startupSeconds: 900
# How long live streams have to finish when a pod is stopped.
drainSeconds: 30

# Each pod's own volume, for downloads and compiled code.
models:
  size: 10Gi
  storageClass: ""

# The one volume that all pods share, for stored voices and named dictionaries.
voices:
  size: 5Gi
  storageClass: ""
  accessMode: ReadWriteOnce
  # A claim of your own. Set accessMode to the mode that it has.
  existingClaim: ""

service:
  type: ClusterIP
  port: 8080
  annotations: {}

monitoring:
  # These two need the Prometheus Operator, and `labels` are those by which it selects them.
  podMonitor: false
  alerts: false
  labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard: false

# Vaak sizes its threads by the limit on CPU. With none, it takes the whole node for its own.
resources:
  requests: { cpu: "2", memory: 2Gi }
  limits: { cpu: "2", memory: 4Gi }
sharedMemory: 64Mi

runtimeClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
# For the files that settings name, such as a dictionary.
extraVolumes: []
extraVolumeMounts: []
