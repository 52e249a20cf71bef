"""Measure the decoder or a CPU voice, or load a speech server."""

from __future__ import annotations

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vaak.cli.shared import print_table, settings_from
from vaak.errors import BadInput, ModelUnavailable, VaakError
from vaak.files import check_outputs

TEXT = "Thank you for calling. Your order has left our warehouse, and should reach you tomorrow."


def _count(text: str) -> int:
    if not text.strip().isdigit() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    targets = parser.add_subparsers(dest="target", required=True, metavar="TARGET")
    decoder = targets.add_parser("decoder", help="beside the stock 28-token window")
    decoder.add_argument("--rounds", type=_count, default=15, help="default: 15")
    piper = targets.add_parser("piper", help="over HTTP, beside piper-tts")
    piper.add_argument("--rounds", type=_count, default=15, help="default: 15")
    kokoro = targets.add_parser("kokoro", help="over HTTP, beside stock onnxruntime")
    kokoro.add_argument("--rounds", type=_count, default=5, help="default: 5")
    kokoro.add_argument(
        "--threads", type=_count, default=1, metavar="N", help="for the exact way; default: 1"
    )
    serve = targets.add_parser("serve", help="any OpenAI-compatible server")
    serve.add_argument("--url", required=True, help="such as http://localhost:8080")
    serve.add_argument("--api-key", metavar="KEY")
    serve.add_argument("--model", default="tts-1")
    serve.add_argument("--voice", default="alloy")
    serve.add_argument("--text", default=TEXT)
    serve.add_argument(
        "--concurrency",
        type=lambda text: [_count(each) for each in text.split(",")],
        metavar="N,N",
        help="default: search for the most that stay on time",
    )
    serve.add_argument("--max-streams", type=_count, default=256, metavar="N", help="default: 256")
    serve.add_argument(
        "--requests", type=_count, default=3, metavar="N", help="a stream; default: 3"
    )
    serve.add_argument("--plot", type=Path, metavar="FILE", help=".png, .svg or .pdf")
    for each in (decoder, piper, kokoro, serve):
        each.add_argument("--json", action="store_true", help="in place of the table")


def run(arguments: Namespace) -> None:
    {"decoder": _decoder, "serve": _serve}.get(arguments.target, _voice)(arguments)


def _voice(arguments: Namespace) -> None:
    from vaak.tools.bench import kokoro, piper

    settings = settings_from(arguments)
    if arguments.target == "piper":
        result = piper.race(settings, arguments.rounds)
    else:
        result = kokoro.race(settings, arguments.threads, arguments.rounds)
    if arguments.json:
        print(json.dumps(result, indent=2))
    else:
        print_table([(name.replace("_", " "), figure) for name, figure in result.items()])


def _require(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        needed = " and ".join(modules)
        raise ModelUnavailable(
            f"This needs {needed}. In Vaak's folder, run pip install '.[bench]'."
        )


def _decoder(arguments: Namespace) -> None:
    _require("torch", "snac")
    settings = settings_from(arguments)
    settings.export_library_defaults()

    from vaak.tools.bench.decoder import measure

    result = measure(settings, arguments.rounds)
    if arguments.json:
        print(json.dumps(result, indent=2))
        return
    alone = {f"{name}, alone": ms for name, ms in result["ms_per_frame_alone"].items()}
    window = result["ms_per_frame"]["window"]
    rows = [
        (name, ms, f"{window / ms:.1f}×") for name, ms in (result["ms_per_frame"] | alone).items()
    ]
    print_table([("DECODER", "MS A FRAME", "AGAINST THE WINDOW"), *rows])


def _serve(arguments: Namespace) -> None:
    import asyncio

    from vaak.tools.bench.serve import most_on_time

    if not arguments.url.startswith(("http://", "https://")):
        raise BadInput("--url must begin with http:// or https://.")
    if arguments.plot:
        _require("matplotlib")
        check_outputs([], arguments.plot)
        if arguments.plot.suffix not in (".png", ".svg", ".pdf"):
            raise BadInput("--plot: the file's name must end in .png, .svg or .pdf.")
    levels = asyncio.run(_load(arguments))
    if arguments.json:
        print(json.dumps({"levels": levels, "max_on_time_streams": most_on_time(levels)}, indent=2))
    else:
        head = ("STREAMS", "FIRST AUDIO P50 MS", "P95", "P99", "× REAL TIME", "ON TIME", "FAILED")
        rows = [
            (
                e["streams"],
                *e["first_audio_ms"].values(),
                e["times_real_time"],
                f"{e['on_time']:.0%}",
                e["failed"],
            )
            for e in levels
        ]
        print_table([head, *rows])
        print(f"The most streams of which 99% stayed on time: {most_on_time(levels)}")
    if arguments.plot:
        from vaak.tools.bench.plot import plot

        plot(levels, arguments.plot)


async def _load(arguments: Namespace) -> list[dict[str, Any]]:
    from tqdm import tqdm

    from vaak.tools.bench.serve import Load, search, summarise

    body = {"model": arguments.model, "voice": arguments.voice, "input": arguments.text}
    headers = {"authorization": f"Bearer {arguments.api_key}"} if arguments.api_key else {}
    load = Load(arguments.url, body, headers)
    (trial,) = await load.level(1, 1, 0, lambda: None)
    if trial.error:
        raise VaakError(f"{load.endpoint} does not speak: {trial.error}")

    async def level(streams: int) -> dict[str, Any]:
        with tqdm(
            desc=f"{streams} streams", total=streams * arguments.requests, leave=False
        ) as bar:
            heard = await load.level(streams, arguments.requests, trial.audio_seconds, bar.update)
        return summarise(streams, heard)

    if arguments.concurrency:
        return [await level(streams) for streams in arguments.concurrency]
    return await search(level, arguments.max_streams)
