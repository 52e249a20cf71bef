"""Check this machine against the model, and listen to it speak."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli.shared import add_asr_model, add_model, files_read, print_table, settings_from
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable
from vaak.files import check_outputs, write_text
from vaak.findings import Finding

if TYPE_CHECKING:
    from vaak.core import Voice
    from vaak.synthesis.synthesizer import Synthesizer
    from vaak.tools.doctor.listen import Audition


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--listen", action="store_true", help="speak, and hear it back")
    parser.add_argument(
        "--language",
        action="append",
        metavar="CODES",
        help="to listen in, such as hi,ta, or all. Default: the voice's; on Svara, en,hi,ta",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the page; with --listen, vaak-doctor.html",
    )
    add_asr_model(parser)


def run(arguments: Namespace) -> int:
    import asyncio

    from vaak.synthesis.synthesizer import Synthesizer
    from vaak.tools.doctor import checks, page

    given = settings_from(arguments)
    synthesizer = Synthesizer(given)
    voices = _voices(synthesizer, ",".join(arguments.language or []))
    output = arguments.output or (Path("vaak-doctor.html") if arguments.listen else None)
    check_outputs(files_read(given), output)
    settings = checks.resolved_settings(given)
    print_table(list(settings.items()))
    print()
    findings = [_shown(each) for each in checks.examine(synthesizer.registry, given)]
    auditions: list[Audition] = []
    if arguments.listen and not any(each.status == "problem" for each in findings):
        try:
            asyncio.run(_listen(synthesizer, voices, findings, auditions))
        except (ModelUnavailable, GenerationFailed) as error:  # The page is still worth writing.
            finding = Finding("Engine", str(error), "problem", checks.TROUBLESHOOTING)
            findings.append(_shown(finding))
    if output:
        write_text(output, page.render(findings, auditions, settings))
        print(f"Wrote {output}")
    return int(any(each.status == "problem" for each in findings))


def _shown(finding: Finding) -> Finding:
    print(f"{finding.status:8}{finding.subject}: {finding.detail}", flush=True)
    if finding.remedy:
        print(f"{'':8}{finding.remedy}")
    return finding


def _voices(synthesizer: Synthesizer, languages: str) -> list[Voice]:
    from vaak.text.languages import find_language

    presets = synthesizer.router.presets
    # One of each gender is enough, of a model that has thirty in a language.
    distinct = {(v.language, v.gender): v for v in reversed(presets)}.values()
    if languages == "all":
        return [*distinct][::-1]
    asked = {find_language(name).code for name in languages.split(",") if name}
    codes = asked or _usual_languages(synthesizer)
    voices = [voice for voice in presets if voice in distinct and voice.language in codes]
    if lacking := codes - {voice.language for voice in voices}:
        raise BadInput(f"There is no voice in {', '.join(sorted(lacking))}.")
    return voices


def _usual_languages(synthesizer: Synthesizer) -> set[str]:
    """A layout may suit one language and not another, so a token model is heard in three."""
    from vaak.engines.snac_lm.voices import PresetVoice

    catalog = synthesizer.registry.default.catalog
    default = catalog.default_preset.language
    if not isinstance(catalog.default_preset, PresetVoice):
        return {default}
    spoken = [voice.language for voice in catalog.presets]
    # Hindi and Tamil are of two families, and are those that a small Whisper hears best.
    preferred = dict.fromkeys([default, "en", "hi", "ta", *spoken])
    return set([code for code in preferred if code in spoken][:3])


async def _listen(
    synthesizer: Synthesizer,
    voices: list[Voice],
    findings: list[Finding],
    auditions: list[Audition],
) -> None:
    from vaak.engines.snac_lm.voices import PresetVoice
    from vaak.tools.doctor.listen import audition

    async with synthesizer:
        synthesizer.warm_languages()
        for voice in voices:
            auditions.append(await audition(synthesizer, voice, voice.id))
            findings.append(_shown(auditions[-1].finding()))
        if isinstance(first := voices[0], PresetVoice):
            from vaak.tools.doctor.decoder import compare_decoders
            from vaak.tools.doctor.layouts import rank_layouts, score_layouts

            pairs = zip(voices, auditions, strict=True)
            heard = {voice: each for voice, each in pairs if isinstance(voice, PresetVoice)}
            scores, in_use = await score_layouts(synthesizer, heard), first.layout
            auditions += [each for s in scores if s.layout != in_use for each in s.auditions]
            findings += map(_shown, rank_layouts(scores, in_use))
            findings.append(_shown(await compare_decoders(synthesizer, first)))
