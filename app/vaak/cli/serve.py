"""Serve OpenAI's speech API."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vaak.cli.shared import add_asr_model, add_model, settings_from
from vaak.errors import ModelUnavailable


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--host", dest="api_host", metavar="HOST", help="default: 127.0.0.1")
    parser.add_argument("--port", dest="api_port", metavar="PORT", help="default: 8080")
    parser.add_argument("--api-key", dest="vaak_api_key", metavar="KEY", help="require this key")
    parser.add_argument(
        "--api-key-file", dest="vaak_api_key_file", metavar="FILE", help="a key a line"
    )
    parser.add_argument("--tls-cert", dest="vaak_tls_cert", metavar="FILE", help="serve HTTPS")
    parser.add_argument("--tls-key", dest="vaak_tls_key", metavar="FILE")
    parser.add_argument(
        "--ready-file", type=Path, metavar="FILE", help="touch it once the server can speak"
    )
    add_asr_model(parser)


def run(arguments: Namespace) -> None:
    settings = settings_from(arguments, "%(asctime)s %(levelname)s %(message)s")

    if sys.platform == "win32":  # It has neither uvloop nor the signals by which streams drain.
        raise ModelUnavailable("The server runs on Linux and macOS. On Windows, use WSL or Docker.")
    import uvloop

    from vaak.server.run import serve
    from vaak.synthesis.synthesizer import Synthesizer

    uvloop.run(serve(Synthesizer(settings, is_shared=True), arguments.ready_file))
