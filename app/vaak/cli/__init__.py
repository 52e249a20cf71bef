"""The `vaak` command. Each command imports only when it runs, so that help is instant."""

from __future__ import annotations

import argparse
import io
import signal
import sys
import threading
from collections.abc import Sequence

from vaak import __version__
from vaak.cli import batch, bench, doctor, pull, review, say, serve, speak, text, transcribe, voices
from vaak.errors import BadInput, ModelUnavailable, VaakError

_COMMANDS = (serve, say, speak, batch, text, voices, pull, transcribe, review, doctor, bench)
_EXIT_CODES = "Exit codes: 0 done, 1 a problem or a failed run, 2 bad input, 3 a model cannot run."


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "vaak", description="Text to speech for 20 Indian languages.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=f"vaak {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the locale, as with what we read.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that drafts are removed.
    try:
        return int(arguments.run(arguments) or 0)
    except BrokenPipeError:
        sys.stderr.close()  # Such as `| head`: the reader has what it wanted.
        return 1
    except (VaakError, OSError) as error:
        print(f"vaak: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 3 if isinstance(error, ModelUnavailable) else 1
    except KeyboardInterrupt:
        print("vaak: interrupted", file=sys.stderr)
        return 1
