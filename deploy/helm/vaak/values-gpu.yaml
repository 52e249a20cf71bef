# For the Dockerfile's target gpu: Svara in vLLM, with one NVIDIA card for each pod.
startupSeconds: 1800

models:
  size: 30Gi

autoscaling:
  liveStreams: 24
  # A pod takes minutes to start, so it is given up slowly.
  scaleDownSeconds: 1800

resources:
  requests: { cpu: "8", memory: 24Gi }
  limits: { cpu: "8", memory: 32Gi, nvidia.com/gpu: 1 }
# vLLM's processes talk through it.
sharedMemory: 8Gi

tolerations:
  - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
