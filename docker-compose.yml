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
  environment: &settings
    API_HOST: 0.0.0.0
    # If the container ended, its restart policy would repeat a failing start for ever.
    IDLE_AFTER_FAILED_START: "1"
    VAAK_MODEL: ${VAAK_MODEL:-}
    VAAK_LAYOUT: ${VAAK_LAYOUT:-}
    VAAK_DEFAULT_VOICE: ${VAAK_DEFAULT_VOICE:-}
    VAAK_LOUDNESS: ${VAAK_LOUDNESS:-}
    VAAK_VOICE_ALIASES: ${VAAK_VOICE_ALIASES:-}
    VAAK_VOICE_DIR: ${VAAK_VOICE_DIR:-/data/voices}
    VAAK_CACHE_DIR: ${VAAK_CACHE_DIR:-/data/cache}
    VAAK_CACHE_MB: ${VAAK_CACHE_MB:-}
    VAAK_PRONUNCIATIONS: ${VAAK_PRONUNCIATIONS:-}
    VAAK_ASR_MODEL: ${VAAK_ASR_MODEL:-}
    HF_TOKEN: ${HF_TOKEN:-}
    HF_HUB_OFFLINE: ${HF_HUB_OFFLINE:-}
    VAAK_TOKEN_SERVER: ${VAAK_TOKEN_SERVER:-}
    VAAK_TOKEN_API: ${VAAK_TOKEN_API:-}
    VAAK_TOKEN_KEY: ${VAAK_TOKEN_KEY:-}
    VLLM_MODEL: ${VLLM_MODEL:-}
    TOKENIZER_MODEL: ${TOKENIZER_MODEL:-}
    VLLM_DTYPE: ${VLLM_DTYPE:-}
    VLLM_QUANTIZATION: ${VLLM_QUANTIZATION:-}
    VLLM_KV_CACHE_DTYPE: ${VLLM_KV_CACHE_DTYPE:-}
    VLLM_ATTENTION_BACKEND: ${VLLM_ATTENTION_BACKEND:-}
    VLLM_GPU_MEMORY_UTILIZATION: ${VLLM_GPU_MEMORY_UTILIZATION:-}
    VLLM_MAX_MODEL_LEN: ${VLLM_MAX_MODEL_LEN:-}
    VLLM_TENSOR_PARALLEL_SIZE: ${VLLM_TENSOR_PARALLEL_SIZE:-}
    VLLM_ENFORCE_EAGER: ${VLLM_ENFORCE_EAGER:-}
    VLLM_ENABLE_CUDA_COMPATIBILITY: ${VLLM_ENABLE_CUDA_COMPATIBILITY:-}
    VAAK_DATA_PARALLEL_SIZE: ${VAAK_DATA_PARALLEL_SIZE:-}
    VAAK_SPEECH_HEAD: ${VAAK_SPEECH_HEAD:-}
    SNAC_MODEL: ${SNAC_MODEL:-}
    SNAC_DEVICE: ${SNAC_DEVICE:-}
    SNAC_COMPILE: ${SNAC_COMPILE:-}
    SNAC_DTYPE: ${SNAC_DTYPE:-}
    SNAC_WINDOW_SIZE: ${SNAC_WINDOW_SIZE:-}
    SNAC_WORKERS: ${SNAC_WORKERS:-}
    API_PORT: ${API_PORT:-8080}
    VAAK_MAX_STREAMS: ${VAAK_MAX_STREAMS:-}
    VAAK_MAX_QUEUE: ${VAAK_MAX_QUEUE:-}
    VAAK_QUEUE_SECONDS: ${VAAK_QUEUE_SECONDS:-}
    VAAK_SEND_SECONDS: ${VAAK_SEND_SECONDS:-}
    VAAK_IDLE_SECONDS: ${VAAK_IDLE_SECONDS:-}
    VAAK_DRAIN_SECONDS: ${VAAK_DRAIN_SECONDS:-}
    VAAK_STALL_SECONDS: ${VAAK_STALL_SECONDS:-}
    VAAK_API_KEY: ${VAAK_API_KEY:-}
    VAAK_API_KEY_FILE: ${VAAK_API_KEY_FILE:-}
    VAAK_BEHIND_GATEWAY: ${VAAK_BEHIND_GATEWAY:-}
    VAAK_PUBLISHED_HOST: ${API_HOST:-127.0.0.1}
    VAAK_OPEN_LISTS: ${VAAK_OPEN_LISTS:-}
    VAAK_CORS_ORIGINS: ${VAAK_CORS_ORIGINS:-}
    VAAK_TLS_CERT: ${VAAK_TLS_CERT:-}
    VAAK_TLS_KEY: ${VAAK_TLS_KEY:-}
    LOG_LEVEL: ${LOG_LEVEL:-}
    VAAK_LOG_JSON: ${VAAK_LOG_JSON:-}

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
