"""Print the words of a recording."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vaak.cli.shared import add_asr_model, files_read, open_audio, settings_from
from vaak.files import check_outputs, write_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--language", help="default: detected")
    parser.add_argument("--translate", action="store_true", help="into English")
    parser.add_argument("--words", type=Path, metavar="FILE", help="word timings, as JSON")
    add_asr_model(parser)


def run(arguments: Namespace) -> None:
    import asyncio
    from contextlib import closing

    from vaak.asr.transcriber import Transcriber, whisper_language

    settings = settings_from(arguments)
    check_outputs(files_read(settings, arguments.file), arguments.words)
    with (
        open_audio(arguments.file) as file,
        closing(Transcriber(settings)) as transcriber,
    ):
        hearing = transcriber.transcribe(
            file,
            str(arguments.file),
            language=whisper_language(arguments.language),
            translate=arguments.translate,
            words=bool(arguments.words),
        )
        heard = asyncio.run(hearing)
    if arguments.words:
        write_text(arguments.words, json.dumps(heard.timed_words, ensure_ascii=False, indent=2))
    print(heard.text)
