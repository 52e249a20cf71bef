# The target gpu, the default, serves Svara. cpu serves the small ONNX voices or, with the extra
# "remote", Svara from a token server. llama is such a server.
ARG VLLM_IMAGE=vllm/vllm-openai:v0.32.0

# The release of llama.cpp that the tests run. The driver is the host's, so it is named to the solver.
FROM mambaorg/micromamba:2 AS llama
USER root
RUN CONDA_OVERRIDE_CUDA=12.9 micromamba install -qy -n base -c conda-forge 'llama.cpp=9222=cuda*' \
    && micromamba clean -qay && install -d -o "$MAMBA_USER" /data
ENV HOME=/data LLAMA_CACHE=/data NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER $MAMBA_USER
CMD ["llama-server", "--no-ui"]

FROM python:3.12-slim AS cpu
ARG EXTRAS=docker
# For the kernel that speeds up Piper and Kokoro, which is built for the CPU that it runs on.
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
COPY . /opt/vaak
# This image has no GPU, and torch's usual build brings gigabytes of CUDA libraries.
RUN UV_TORCH_BACKEND=cpu /opt/vaak/docker/install.sh "$EXTRAS" && /opt/vaak/docker/add-user.sh
ENV HOME=/data HF_HOME=/data/models VAAK_CACHE_DIR=/data/cache VAAK_VOICE_DIR=/data/voices \
    API_HOST=0.0.0.0
# For the environments of Chatterbox and VoxCPM2, which uv builds in the volume on first use.
ENV UV_CACHE_DIR=/data/cache/uv UV_TORCH_BACKEND=cpu
USER vaak
WORKDIR /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m CMD ["/opt/vaak/docker/healthcheck.py"]
ENTRYPOINT ["/opt/vaak/docker/entrypoint.sh"]

# The official image has the precompiled FlashInfer kernels that the FP8 cache needs on most cards.
FROM ${VLLM_IMAGE} AS gpu
ARG EXTRAS=gpu,hear,docker
USER root
# For torch.compile, which builds the decoder at first start.
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
COPY . /opt/vaak
RUN /opt/vaak/docker/install.sh "$EXTRAS" && /opt/vaak/docker/add-user.sh
# By name, so that a missing GPU stops the container and never falls back to another model.
ENV HOME=/data HF_HOME=/data/models VAAK_CACHE_DIR=/data/cache VAAK_VOICE_DIR=/data/voices \
    FLASHINFER_WORKSPACE_BASE=/data/cache/flashinfer API_HOST=0.0.0.0 VAAK_MODEL=svara
# For the environments of Chatterbox and VoxCPM2. Links spare the volume a second copy of each.
ENV UV_CACHE_DIR=/data/cache/uv UV_LINK_MODE=hardlink
USER vaak
WORKDIR /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=30m CMD ["/opt/vaak/docker/healthcheck.py"]
ENTRYPOINT ["/opt/vaak/docker/entrypoint.sh"]
