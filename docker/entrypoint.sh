#!/bin/sh
# With no arguments, the supervised server. With any, the vaak command: `doctor`, `pull` and so on.
set -eu

# An empty variable means the default, but vLLM and the hub would take it as a value.
for name in $(env | sed -En 's/^((VAAK|VLLM|SNAC|HF|API|LOG|TOKENIZER)_[A-Z_]+)=$/\1/p'); do
  unset "$name"
done

if [ "$#" -gt 0 ]; then
  exec vaak "$@"
fi
# Longer than the drain, so that supervisord never kills a stream that Vaak would let finish.
drain=${VAAK_DRAIN_SECONDS:-30}
export STOP_SECONDS=$((${drain%.*} + 20))
exec "$(dirname "$0")/supervise.py" -c "$(dirname "$0")/../supervisord.conf"
