apiVersion: v2
name: vaak
description: A self-hosted text-to-speech server for Indian languages
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"
