# docker compose up                   Svara in vLLM, on a large NVIDIA GPU
# docker compose --profile llama up   Svara in llama.cpp, on a small one
# docker compose --profile cpu up     the small ONNX voices, anywhere
name: vaak

x-server: &server
  init: true
  restart: unless-stopped
  # Docker must outwait supervisord, which waits VAAK_DRAIN_SECONDS and 20 more.
  stop_grace_period: 10m
  # API_HOST is the host's address to publish on. Inside, the server listens on all of them.
  ports:
    - ${API_HOST:-127.0.0.1}:${API_PORT:-8080}:${API_PORT:-8080}
  volumes:
    - models:/data/models
    - cache:/data/cache
    - voices:/data/voices
  healthcheck:
    test: [CMD, /opt/vaak/docker/healthcheck.py]
    interval: 15s
    timeout: 10s
    retries: 3
    start_period: 30m # The first start downloads 7 GB and compiles.
  env_file:
    - { path: .env, required: false }
  # These override the file.
  environment: &settings
    API_HOST: 0.0.0.0
    API_PORT: ${API_PORT:-8080}
    VAAK_PUBLISHED_HOST: ${API_HOST:-127.0.0.1}
    # If the container ended, its restart policy would repeat a failing start for ever.
    IDLE_AFTER_FAILED_START: "1"
    # An empty value in the file must not move these off their volumes.
    VAAK_VOICE_DIR: ${VAAK_VOICE_DIR:-/data/voices}
    VAAK_CACHE_DIR: ${VAAK_CACHE_DIR:-/data/cache}
    # The model, the secrets and what guards the server may also come from the shell.
    VAAK_MODEL: ${VAAK_MODEL:-}
    VAAK_API_KEY: ${VAAK_API_KEY:-}
    VAAK_API_KEY_FILE: ${VAAK_API_KEY_FILE:-}
    VAAK_BEHIND_GATEWAY: ${VAAK_BEHIND_GATEWAY:-}
    VAAK_TLS_CERT: ${VAAK_TLS_CERT:-}
    VAAK_TLS_KEY: ${VAAK_TLS_KEY:-}
    VAAK_TOKEN_KEY: ${VAAK_TOKEN_KEY:-}
    HF_TOKEN: ${HF_TOKEN:-}

services:
  vaak:
    <<: *server
    build: { context: ., target: gpu }
    profiles: ["", gpu] # The empty name: whenever no profile is asked for.
    shm_size: 8gb # vLLM's processes talk through shared memory.
    environment:
      <<: *settings
      VAAK_MODEL: ${VAAK_MODEL:-svara}
    deploy: &gpus
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  vaak-cpu:
    <<: *server
    build: { context: ., target: cpu }
    profiles: [cpu]

  vaak-llama:
    <<: *server
    build: { context: ., target: cpu, args: { EXTRAS: "remote,docker" } }
    profiles: [llama]
    depends_on: [llama]
    environment:
      <<: *settings
      VAAK_TOKEN_SERVER: http://llama:8080
      VAAK_TOKEN_API: llama.cpp

  # Only Vaak can reach it: no port is published.
  llama:
    build: { context: ., target: llama }
    profiles: [llama]
    init: true
    restart: unless-stopped
    environment:
      LLAMA_ARG_HF_REPO: ${LLAMA_MODEL:-mradermacher/svara-tts-v1-GGUF:Q4_K_M}
      LLAMA_ARG_N_PARALLEL: ${LLAMA_SLOTS:-2}
      LLAMA_ARG_CTX_SIZE: ${LLAMA_CONTEXT:-8192} # For all the slots together.
      LLAMA_ARG_HOST: 0.0.0.0
    volumes:
      - llama:/data
    deploy: *gpus

volumes:
  models:
  cache:
  voices:
  llama:
