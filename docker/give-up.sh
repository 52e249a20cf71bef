#!/bin/sh
# supervisord's listener for a server that cannot start. It stops supervisord, so that the
# container ends instead of living on with nothing in it.
echo READY
read -r _event && kill -TERM "$PPID"
exec cat >/dev/null
