#!/usr/bin/env python3
"""Exits 0 while the server in this container is ready to speak."""

import os

import httpx

scheme = "https" if os.environ.get("VAAK_TLS_CERT") else "http"
url = f"{scheme}://127.0.0.1:{os.environ.get('API_PORT') or 8080}/readyz"
# The certificate names the outside host, and this asks over loopback.
httpx.get(url, verify=False, trust_env=False).raise_for_status()
