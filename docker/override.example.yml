# Copy this beside docker-compose.yml as docker-compose.override.yml, which compose reads by itself.
# Create both files there first, and let user 10001 read them.
x-files: &files
  environment:
    VAAK_PRONUNCIATIONS: /config/pronunciations.txt
    VAAK_API_KEY_FILE: /config/keys.txt
  volumes:
    - ./pronunciations.txt:/config/pronunciations.txt:ro
    - ./keys.txt:/config/keys.txt:ro

services:
  vaak: *files
  vaak-cpu: *files
  vaak-llama: *files
