import sys

import litellm

url, text, path = sys.argv[1:]
reply = litellm.speech(model="openai/tts-1", voice="alloy", input=text, api_base=url, api_key="key")
reply.stream_to_file(path)
