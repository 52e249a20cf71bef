"""The examples that test_examples.py does not run, each with the reason.

A command is named in full, and any other example by its first line.
"""

_CURL = "curl --fail-with-body http://localhost:8080/v1/audio/speech"
_CURL += " -H 'Content-Type: application/json' -d"
_WHATSAPP = 'curl "https://graph.facebook.com/v25.0/$PHONE_NUMBER_ID'
_TOKEN = '-H "Authorization: Bearer $TOKEN"'

REASONS = {
    "tests/real/test_wheel.py runs the README's examples on an installed wheel": [
        f"""{_CURL} '{{"input": "Your order of ₹1,250 will arrive on 15/08/2026."}}'"""
        " -o english.mp3",
        f"""{_CURL} '{{"input": "आपका ₹1,250 का ऑर्डर 15/08/2026 को पहुँचेगा।","""
        """ "voice": "hi_female"}' -o hindi.mp3""",
        "from openai import OpenAI",
        "from vaak import Speaker",
    ],
    "It installs Vaak. tests/slow/test_uvx.py runs it": [
        'uvx --from "git+$VAAK_REPOSITORY" vaak serve',
    ],
    "It needs a large client. tests/slow/test_clients.py makes the same call": [
        'const client = new OpenAI({ baseURL: "http://localhost:8080/v1", apiKey: "none" });',
        'tts = livekit.plugins.openai.TTS(base_url="http://localhost:8080/v1", api_key="none")',
        'tts = OpenAITTSService(base_url="http://localhost:8080/v1", api_key="none")',
        "litellm.speech(",
    ],
    "It is another project's server. tests/slow/test_clients.py makes the requests that it makes": [
        "python -m wyoming_openai --tts-openai-url http://localhost:8080/v1 --tts-backend OPENAI"
        " --tts-models tts-1 --tts-voices en_female hi_female",
    ],
    "It downloads Svara. Other tests start the same program on the miniature": [
        "llama-server -hf mradermacher/svara-tts-v1-GGUF:Q4_K_M --parallel 2 --ctx-size 8192"
        " --port 8081",
        "vllm serve kenpath/svara-tts-v1 --max-model-len 6144 --scheduling-policy priority"
        " --port 8081",
    ],
    "It needs Ray. tests/slow/test_ray.py deploys the same app": [
        "serve run vaak.server.cluster:build min_replicas=1 max_replicas=8 streams=32 gpus=1",
    ],
    "It needs a Docker engine. tests/slow/test_images.py builds and runs the image": [
        "docker build --target cpu -t vaak .",
        "docker run -p 8080:8080 -e VAAK_API_KEY vaak",
        "docker run -p 127.0.0.1:8080:8080 -e VAAK_PUBLISHED_HOST=127.0.0.1 vaak",
    ],
    "It needs a Docker engine. tests/slow/test_deployment.py has compose parse it": [
        "docker compose run --rm vaak doctor --listen -o /data/cache/doctor.html",
        "docker compose up -d",
        "docker compose up -d --build",
        "docker compose cp vaak:/data/cache/doctor.html .",
        "docker compose --profile cpu build",
        "docker compose --profile cpu build --build-arg EXTRAS=docker,hear",
        "docker compose --profile cpu up -d",
    ],
    "It downloads voices. The fixture kokoro_voices takes the same files from that package": [
        "npm pack kokoro-js@1.2.1 && mkdir -p ~/.local/share/vaak/voices",
        "tar -xzf kokoro-js-1.2.1.tgz -C ~/.local/share/vaak/voices --strip-components 2"
        " package/voices",
    ],
    "It is a language's file. tests/real/test_new_language.py speaks Urdu from one like it": [
        'like = "hi"',
    ],
    "It needs a registry and a cluster. tests/slow/test_chart.py renders the chart as shown": [
        "docker build --target cpu -t registry.example.com/vaak:cpu .",
        "docker push registry.example.com/vaak:cpu",
        "kubectl create secret generic vaak-keys --from-file keys.txt",
        "helm install vaak deploy/helm/vaak --set image.repository=registry.example.com/vaak,"
        "image.tag=cpu,keys.existingSecret=vaak-keys",
    ],
    "It needs the Dakshina data set, which no test downloads": [
        "python -m training.latin dakshina_dataset_v1.0 hi",
        "python -m benchmarks.romanised dakshina_dataset_v1.0 hi",
    ],
    "test_telephony.py runs it, against the test's own server": [
        "import base64",
        "#!/usr/bin/env python3",
        '<configuration name="tts_commandline.conf">',
    ],
    "It needs Asterisk or FreeSWITCH, which neither Debian 12 nor conda-forge has": [
        "[vaak]",
        '<action application="speak" data="tts_commandline|hi_female|आपका स्वागत है।"/>',
    ],
    "It needs a WhatsApp business account": [
        f'{_WHATSAPP}/media" {_TOKEN} -F messaging_product=whatsapp'
        " -F 'file=@note.ogg;type=audio/ogg'",
        f"""{_WHATSAPP}/messages" {_TOKEN} --json '{{"messaging_product": "whatsapp","""
        """ "to": "RECIPIENT", "type": "audio", "audio": {"id": "MEDIA_ID", "voice": true}}'""",
    ],
    "It changes the machine. .ci/run installs the same packages": [
        "sudo apt install tesseract-ocr tesseract-ocr-hin",
    ],
}
NOT_RUN = {example for examples in REASONS.values() for example in examples}
