"""Speak a text into a file."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from textwrap import shorten

from vaak.cli.bit_rate import add_bit_rate
from vaak.cli.shared import add_speaking, files_read, options_from, read_input, settings_from
from vaak.files import check_outputs, read_bytes

_ONLY_MARKUP = ("markup", "control")
_LONGEST_QUOTE = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="or - for standard input")
    add_speaking(parser)
    add_bit_rate(parser)
    parser.add_argument(
        "--frame-ms", type=int, metavar="MS", help="pad bare samples to whole frames this long"
    )
    parser.add_argument("--reference", type=Path, metavar="FILE", help="a recording to clone")
    parser.add_argument(
        "--transcript", dest="reference_transcript", metavar="TEXT", help="what the recording says"
    )
    parser.add_argument(
        "--strict", action="store_true", help="fail if the voice would change or text be left out"
    )


def run(arguments: Namespace) -> None:
    import asyncio

    from vaak.audio.encode import encode_to_file, writing
    from vaak.synthesis.source import check_text
    from vaak.synthesis.synthesizer import Synthesizer

    settings, piped = settings_from(arguments), "-" if arguments.text == "-" else None
    check_outputs(files_read(settings, piped, arguments.reference), arguments.output)
    text = read_input("-") if piped else arguments.text
    check_text(text)
    reference = arguments.reference and read_bytes(arguments.reference)
    options = options_from(arguments, reference_audio=reference)
    synthesizer = Synthesizer(settings)

    async def say() -> float:
        await synthesizer.check(options, text)
        with writing(
            arguments.output,
            arguments.format,
            arguments.sample_rate,
            arguments.bit_rate,
            frame_ms=arguments.frame_ms,
        ) as encoder:
            async with synthesizer, synthesizer.stream(text, options, has_listener=False) as stream:
                await encode_to_file(stream, encoder)
        for each in stream.left_out:
            if each.reason not in _ONLY_MARKUP:
                words = shorten(text[slice(*each.span)], _LONGEST_QUOTE, placeholder="…")
                print(f"Left out ({each.reason}): {words}", file=sys.stderr)
        return stream.stats.audio_seconds

    print(f"Wrote {arguments.output}: {asyncio.run(say()):.1f} seconds")
