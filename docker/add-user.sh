#!/bin/sh
# A new volume takes its owner from the folder that it is mounted on, so these must exist.
set -eu
useradd --uid 10001 --user-group --home-dir /data --no-create-home vaak
install -d -o vaak -g vaak /data /data/models /data/cache /data/voices
