"""From a row to the plan of its speech, and the digest by which a later run knows it."""

from __future__ import annotations

from dataclasses import dataclass
from textwrap import shorten

from vaak.batch.cells import is_empty, value_of
from vaak.batch.folder import DIGEST_LENGTH, Folder
from vaak.batch.sheet import Row, Sheet
from vaak.batch.template import Template, TemplateRecurrence
from vaak.core import Voice
from vaak.errors import BadInput
from vaak.options import Options
from vaak.synthesis.front_end import FrontEnd
from vaak.synthesis.planner import Planner
from vaak.synthesis.request import Request
from vaak.synthesis.sound import name_of, sound_name, utterance_of
from vaak.text.segment import Segment

_LOSSES = ("unreadable", "equation", "no_reading")


@dataclass(frozen=True)
class Job:
    """`option_columns` has the column that gives each row's `voice` or `language`, if one does.

    The `copied` columns go into the manifest. A job that `replaces` may delete another batch.
    """

    sheet: Sheet
    template: Template
    options: Options
    option_columns: dict[str, str]
    copied: list[str]
    folder: Folder
    replaces: bool


@dataclass(frozen=True)
class Message:
    request: Request
    segments: list[Segment]
    digest: str

    @property
    def spoken_text(self) -> str:
        return " ".join(each.text for each in self.segments if each.text)

    @property
    def voices(self) -> str:
        return " ".join(dict.fromkeys(each.delivery.voice.id for each in self.segments))


class Messages:
    def __init__(self, front_end: FrontEnd, job: Job) -> None:
        self._front_end = front_end
        self._job = job
        self._weights: dict[tuple[str | None, str], str | None] = {}

    async def check_template(self) -> None:
        """Refuses what would be wrong in every row, such as an unknown voice in a tag."""
        template = self._job.template
        for cell in ("x", "1"):  # Some markup takes only a number.
            text = template.trial(cell)
            await Planner(self._front_end.request(text, self._job.options)).all_segments()

    async def plan(self, row: Row) -> Message:
        """Raises BadInput for a row that must not be spoken."""
        if row.fault:
            raise BadInput(row.fault)
        template = self._job.template
        text = template.filled({column: self._value(row, column) for column in template.columns})
        request = self._front_end.request(text, self._options_of(row), has_listener=False)
        planner = Planner(request, downloads=True, recurrence=TemplateRecurrence(text))
        segments = await planner.all_segments()
        check_nothing_is_lost(request)
        return Message(request, segments, self._digest(request, segments))

    def _value(self, row: Row, column: str) -> str:
        return value_of(row.cells[column], column, column not in self._job.sheet.unrounded_columns)

    def _options_of(self, row: Row) -> Options:
        """An empty cell is no voice, unless a flag has named one for such rows."""
        options = self._job.options
        chosen = {
            option: self._value(row, column)
            for option, column in self._job.option_columns.items()
            if not (is_empty(row.cells[column]) and getattr(options, option))
        }
        return Options.parse(dict(options) | chosen) if chosen else options

    def _digest(self, request: Request, segments: list[Segment]) -> str:
        """Of the plan, so that a new dictionary, default voice or recording counts as a change."""
        folder = self._job.folder
        facts = {
            "text": request.source.whole_text,
            "sounds": [self._sound_of(each, request) for each in segments if each.text],
            "joins": [(each.pause, each.delivery.volume) for each in segments],
            "loudness": request.options.loudness,
            "format": (folder.format.name, folder.sample_rate, folder.format.bit_rate),
            "frame_ms": folder.format.frame_ms,
        }
        return name_of(facts)[:DIGEST_LENGTH]

    def _sound_of(self, segment: Segment, request: Request) -> str:
        options, voice = request.options, segment.delivery.voice
        model = request.router.model_of(voice)
        utterance, pace = (
            utterance_of(segment, options, model),
            segment.delivery.pace(options.speed),
        )
        return sound_name(model.card, [utterance], pace, self._weights_of(voice))

    def _weights_of(self, voice: Voice) -> str | None:
        key = voice.model, voice.id
        if key not in self._weights:
            self._weights[key] = self._front_end.router.model_of(voice).backend.files.version(voice)
        return self._weights[key]


def check_nothing_is_lost(request: Request) -> None:
    """A message without its name or its amount is worse than none."""
    for each in request.report.left_out:
        if each.reason in _LOSSES:
            text = request.source.whole_text or ""
            words = shorten(text[slice(*each.span)], 60, placeholder="…")
            raise BadInput(f"The voice cannot read {words!r}.")
