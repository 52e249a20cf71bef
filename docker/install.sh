#!/bin/sh
# Installs Vaak, with the extras named in $1, beside what the base image already has.
set -eu
# The files have the modes of the clone, which its umask may have closed to the image's user.
chmod -R a+rX "$(dirname "$0")/.."
# With uv, because vLLM's image overrides its NCCL version for uv alone, and pip would undo that.
command -v uv >/dev/null || python3 -m pip install --no-cache-dir uv
uv pip install --system --python "$(command -v python3)" --no-cache --compile-bytecode \
  "$(dirname "$0")/..[$1]"
