"""The whole text front end: markup, sentences, pronunciations, numbers, styles, segments."""

from __future__ import annotations

from collections.abc import Iterator

from vaak.options import Options
from vaak.text.languages import languages
from vaak.text.lexicon import Lexicon
from vaak.text.markup import LINE, PARAGRAPH, Markup
from vaak.text.normalize import spoken_form
from vaak.text.segments import Packer, Segment
from vaak.text.sentences import Splitter
from vaak.text.spelling import canonical
from vaak.text.styles import NEUTRAL, Styles

FIRST_CHUNK_SIZE = 120
# Text is taken this much at a time, so that a long one costs nothing before its first segment.
_SLICE = 256


class Script:
    """Turns one request's text into segments. `live` text is still being written."""

    def __init__(
        self,
        language: str,
        options: Options,
        *,
        styles: tuple[str, ...] = (),
        sounds: tuple[str, ...] = (),
        dictionary: Lexicon | None = None,
        limit: int | None = None,
        live: bool = False,
    ) -> None:
        self._language, self._normalize = languages().get(language), options.normalize
        self._styles = Styles(styles)
        self._style = self._default_style = self._styles.choose(options.style, options.instructions)
        self.lexicon = (dictionary or Lexicon()).with_entries(options.pronunciations)
        self._markup = Markup({*self._styles.words, *sounds}, clean=options.normalize)
        self._splitter = Splitter(language, first_clause=live)
        self._packer = Packer(
            min(options.chunk_size, limit or options.chunk_size),
            options.first_chunk_size or FIRST_CHUNK_SIZE,
            self._language.full_stop if self._language else ".",
            eager=live,
        )

    def whole(self, text: str) -> Iterator[Segment]:
        yield from self.push(self._styles.tags_first(text))
        yield from self.flush()

    def push(self, piece: str) -> Iterator[Segment]:
        return self._pack(self._sentences(piece))

    def flush(self) -> Iterator[Segment]:
        yield from self._pack(self._last_sentences())
        yield from self._packer.flush()

    def written(self, text: str) -> Iterator[tuple[str, str | None]]:
        """Sentences as they are written, less markup, each with its style; and `PARAGRAPH`."""
        yield from self._sentences(self._styles.tags_first(text))
        yield from self._last_sentences()

    def _sentences(self, piece: str) -> Iterator[tuple[str, str | None]]:
        for start in range(0, len(piece), _SLICE):
            yield from self._split(self._markup.push(piece[start : start + _SLICE]))

    def _last_sentences(self) -> Iterator[tuple[str, str | None]]:
        return self._split(self._markup.flush() + LINE)

    def _split(self, cleaned: str) -> Iterator[tuple[str, str | None]]:
        for start in range(0, len(cleaned), _SLICE):
            for sentence in self._splitter.push(cleaned[start : start + _SLICE]):
                yield from [(sentence, None)] if sentence == PARAGRAPH else self._styled(sentence)

    def _pack(self, sentences: Iterator[tuple[str, str | None]]) -> Iterator[Segment]:
        for words, style in sentences:
            if words == PARAGRAPH:
                self._packer.end_paragraph()
                continue
            if self._normalize:
                words = spoken_form(self.lexicon.apply(canonical(words)), self._language)
            else:
                words = self.lexicon.apply(words).strip()
            yield from self._packer.push(words, None if style == NEUTRAL else style)

    def _styled(self, sentence: str) -> list[tuple[str, str | None]]:
        """The sentence in parts of one style. A tag with no words after it covers those before."""
        if "<" not in sentence:
            return [(sentence, self._style)] if any(map(str.isalnum, sentence)) else []
        parts: list[tuple[str, str | None]] = []
        position, opened = 0, False
        for tag in [*self._styles.tag.finditer(sentence), None]:
            words = sentence[position : tag.start() if tag else None]
            if any(map(str.isalnum, words)):
                parts.append((words, self._style))
            elif parts:
                before, style = parts.pop()
                parts.append(
                    (before.rstrip() + words, self._style if opened and not tag else style)
                )
            if tag:
                position, opened = tag.end(), not tag["closing"]
                named = self._styles.words[tag["word"].casefold()]
                self._style = named if opened else self._default_style
        return parts
