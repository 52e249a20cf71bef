#!/bin/sh
# Installs Vaak, with the extras named in $1, beside what the base image already has.
set -eu
python3 -m pip install --no-cache-dir "$(dirname "$0")/..[$1]"
