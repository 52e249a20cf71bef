"""Removes markdown, HTML, links, emoji and control characters, and keeps every word.

Text may arrive in any pieces, so this is a scanner and not a parser: each construct is known by
its own few characters, and one that is still open at the end of a piece waits for the next.
What comes out is text with single spaces, and events for its structure.
"""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Collection, Mapping

import regex

from vaak.core import Stage
from vaak.text.ledger import LeaveOut
from vaak.text.mapped import MappedText, Span
from vaak.text.markup import asterisks, brackets, html_tags, latex, omissions, raised, ssml, tokens
from vaak.text.markup.columns import Columns
from vaak.text.markup.events import (
    Boundary,
    Event,
    Heading,
    SayAs,
    Sounded,
    StyleChange,
    VoiceChange,
)
from vaak.text.markup.front_matter import is_front_matter
from vaak.text.markup.lines import Lines
from vaak.text.markup.mentions import Mentions
from vaak.text.urls import worth_saying

_PLAIN_SPACES = str.maketrans("\r\u00a0\u2009\u202f\u3000", "\n    ")
_UNSEEN = regex.compile(r"(?<=\r)\n|\ufeff")
_LAST_SPACE = regex.compile(r"\s", regex.REVERSE)
_PARTS_NUMBERS = ("dropped", "stars", "escaped", "link", "citation", "bracketed", "tag")
# The end of one number and the start of another, with a line break where markup stood.
_TWO_NUMBERS = regex.compile(r"\d(?:[.,]\n|\n(?P<point>[.,])?)\d")
_SIGNS_OF_CODE = regex.compile(r"\\?</?(?=[A-Za-z!][^<>]*>)|(?<=<[^<>]*)/?>|[\[\]]")


class MarkupScanner(Stage[MappedText, list[Event]]):
    """`styles` maps a tag's name to its style. Tags named in `sounds` stay in the text.

    With `clean` off, it only tidies white space, and reads the tags that control speech.
    """

    def __init__(
        self,
        styles: Mapping[str, str],
        leave_out: LeaveOut,
        sounds: Collection[str] = (),
        clean: bool = True,
    ) -> None:
        self._leave_out = leave_out
        self._mentions = Mentions({*styles, *sounds, *html_tags.NEVER_CLOSED}, leave_out)
        self._styles = styles
        self._sounds = sounds
        self._clean = clean
        self._grammar = tokens.CLEANED if clean else tokens.AS_TYPED
        self._pending = MappedText.standing_for("\n", Span(0, 0))
        self._position = 0
        self._ended_in_return = False
        self._lines = Lines()
        self._columns = Columns()
        self._asterisks = asterisks.Asterisks()
        self._at_line_start = True
        self._tail = " "  # The last two characters that were given.
        self._after_markup = False
        self._is_ssml = self._has_citations = self._is_highlighted = False
        self._skipping_to: regex.Pattern[str] | None = None
        self._words: list[MappedText] = []
        self._events: list[Event] = []

    @property
    def backlog(self) -> int:
        """The number of characters that wait for more text."""
        return self._mentions.backlog + len(self._pending) - self._position

    def push(self, piece: MappedText) -> list[Event]:
        piece = self._with_plain_spaces(piece)
        piece = self._mentions.push(piece) if self._clean else piece
        self._pending += piece
        if last_space := _LAST_SPACE.search(piece.text):
            limit = len(self._pending) - len(piece) + last_space.end()
        elif len(self._pending) - self._position > 2 * tokens.LONGEST_UNSPACED:
            # Every construct that begins before this has ended, so the backlog need not grow.
            limit = len(self._pending) - tokens.LONGEST_UNSPACED
        else:
            return []
        if unfinished := self._grammar.unfinished.search(self._pending.text, self._position):
            limit = min(limit, unfinished.start())
        return self._scan(limit)

    def flush(self) -> list[Event]:
        return self._end_line(self._mentions.flush())

    def settle(self) -> list[Event]:
        """As `flush`, for a text that will go on."""
        return self._end_line(self._mentions.settle())

    def _end_line(self, rest: MappedText) -> list[Event]:
        self._pending += rest
        self._pending += "\n"
        return self._scan(len(self._pending) - 1)

    def _with_plain_spaces(self, piece: MappedText) -> MappedText:
        if not piece:
            return piece
        completes_line_break = self._ended_in_return and piece.text.startswith("\n")
        self._ended_in_return = piece.text.endswith("\r")
        piece = (piece[1:] if completes_line_break else piece).sub(_UNSEEN, "")
        return piece.respelt(piece.text.translate(_PLAIN_SPACES))

    def _scan(self, limit: int) -> list[Event]:
        """Reads all that begins before `limit`."""
        pending, pattern = self._pending, self._grammar.whole
        while self._position < limit:
            if self._skipping_to:
                self._skip(self._skipping_to, limit)
                continue
            token = pattern.search(pending.text, self._position)
            if token is None or token.start() >= limit:
                break
            if token.lastgroup == "front_matter" and not is_front_matter(token["fields"]):
                token = tokens.RULE.match(pending.text, token.start())
                assert token
            self._add_words(pending[self._position : token.start()])
            self._add_token(token)
            self._position = token.end()
        self._add_words(pending[self._position : limit])
        position = max(self._position, limit)
        if pending.text.startswith("\n", position):  # Whatever follows, this word has ended.
            self._add_words(pending[position : position + 1].respelt(" "))

        context = max(0, position - tokens.CONTEXT)
        self._pending, self._position = pending[context:], position - context
        self._end_words()
        events, self._events = self._events, []
        return events

    def _skip(self, ending: regex.Pattern[str], limit: int) -> None:
        """Passes over an embedded file, which may be of any length."""
        end = ending.search(self._pending.text, self._position)
        self._skipping_to = None if end else ending
        start, self._position = self._position, end.end() if end else limit
        self._leave_out(self._pending.span(start, self._position), "embedded_file")

    def _add_token(self, token: regex.Match[str]) -> None:
        span = self._pending.span(*token.span())
        first_character = self._pending.span(token.start(), token.start() + 1)
        items = self._read(token, span)
        for start, end, reason in omissions.of(token, items):
            self._leave_out(self._pending.span(start, end), reason)
            self._has_citations |= reason == "citation"
        for item in items:
            if isinstance(item, str):
                item = MappedText.standing_for(item, first_character if item == " " else span)
            if isinstance(item, MappedText):
                self._add_words(item, is_value=token.lastgroup != "pipe")
            else:
                if isinstance(item, SayAs | Sounded):
                    self._name_column(span.start)
                self._add_event(item)
        if token.lastgroup == "pipe":
            self._columns.next_cell()
        self._after_markup |= token.lastgroup in _PARTS_NUMBERS
        self._at_line_start |= token[0].startswith("\n")
        if token.lastgroup == "math":
            self._lines.note(token[0].strip())
            self._at_line_start = False

    def _add_words(self, words: MappedText, is_value: bool = True) -> None:
        if self._tail.endswith(" ") and words.text.startswith(" "):
            words = words[1:]
        if not words:
            return
        if is_value:
            self._columns.note(words.text)
            if not words.text.isspace():
                self._name_column(words.span(0, 1).start)
        if self._after_markup and (two := _TWO_NUMBERS.search(f"{self._tail}\n{words.text[:2]}")):
            cut = len(two["point"] or "")
            words = words[:cut] + MappedText.standing_for(" ", words.span(cut, cut)) + words[cut:]
        self._words.append(words)
        self._lines.note(words.text)
        self._tail, self._after_markup = (self._tail + words.text[-2:])[-2:], False
        self._at_line_start &= words.text.isspace()

    def _name_column(self, position: int) -> None:
        if name := self._columns.name_before_value():
            self._add_words(MappedText.standing_for(name, Span(position, position)), is_value=False)

    def _add_event(self, event: Event) -> None:
        self._end_words()
        self._events.append(event)
        if event is Boundary.PARAGRAPH:
            self._asterisks.end_block()
        if isinstance(event, Boundary | SayAs | Sounded):
            self._tail = " " if isinstance(event, Boundary) else "x"

    def _end_words(self) -> None:
        if self._words:
            self._events.append(MappedText.join(self._words))
            self._words = []

    def _read(self, token: regex.Match[str], span: Span) -> list[str | Event]:
        """What takes a token's place."""
        match token.lastgroup:
            case "blank" | "rule":
                self._columns.rule(token[0])
                self._lines.block = "start"
                return [" ", Boundary.PARAGRAPH]
            case "in_link" | "in_definition" | "in_tag":
                self._skipping_to = tokens.END_OF_EMBEDDED[token.lastgroup]
                return [] if token.lastgroup == "in_link" else [" "]
            case "front_matter":
                return [Boundary.PARAGRAPH]
            case "underline":
                self._lines.block = "start"
                return [" ", Heading(1 if "=" in token[0] else 2), Boundary.PARAGRAPH]
            case "pause":
                return [" ", ssml.break_of(token["pause_time"])]
            case "cast":
                return [ssml.cast_member(token["member"])]
            case "reading":
                return self._reading(token)
            case "sounded":
                word = token["sounded_word"]
                place = self._pending.span(*token.span("sounded_word")) if word else span
                return [Sounded(word or "", place, token["ipa"].strip())]
            case "slashes":
                from vaak.text.markup.slashes import link_or_phonemes  # Slow to import.

                label = self._pending[slice(*token.span("linked_word"))]
                return [link_or_phonemes(label, token["path"])]
            case "url":
                return [token[0][worth_saying(token[0])]]
            case "math":
                formula = self._pending[slice(*token.span("formula"))]
                if token[0].startswith("\\\\"):
                    formula = formula.sub(latex.MARKDOWN_ESCAPE, "")
                equation = SayAs(formula, latex.KIND, "")
                is_apart = token[0].startswith(("$$", "\n", "\\[", "\\\\[", "\\begin"))
                return [" ", equation, " "] if is_apart else self._among_words(equation, token)
            case "mentioned":
                return [" ", self._pending[slice(*token.span("word"))], " "]
            case "code":
                code = self._pending[slice(*token.span("code_text"))]
                return [" ", code.sub(_SIGNS_OF_CODE, " ").strip(), " "]
            case "bracketed":
                inside = self._pending[token.start() + 1 : token.end() - 1]
                self._after_markup = True
                if brackets.is_aside(token, self._has_citations):
                    return []
                return [" ", inside] if brackets.is_index(token) else [inside]
            case "escaped" if token[0][1] == "*" and asterisks.is_sign(token):
                return ["*"]
            case "escaped":
                return [] if token[0][1] in "[]`*_~【" else [token[0][1]]
            case "mask":
                return [asterisks.MASK]
            case "stars":
                return [kept] if (kept := self._asterisks.in_place_of(token)) else []
            case "highlight":
                self._is_highlighted = True
            case "end_of_highlight":
                was_highlighted, self._is_highlighted = self._is_highlighted, False
                return [] if was_highlighted else [token[0]]
            case "arrow":
                return [" " if self._at_line_start else "→"]
            case "raised":
                return self._raised(token, span)
            case "kept":
                closes_heading = (
                    self._lines.block == "heading"
                    and token[0] == "#"
                    and token.string[token.end()] == "\n"
                )
                return [] if closes_heading else [self._pending[token.start() : token.end()]]
            case "line":
                self._columns.begin_line(is_row=bool(token["row"]))
                return [" ", *self._lines.begin(token)]
            case "voice":
                return self._voice_tag(token, span)
            case "tag":
                return self._tag(token, span)
            case "entity":
                character = html.unescape(token[0])
                if character.isspace():
                    return [" "]
                return [character] if character.isprintable() else []
            case "pipe":
                return [", " if self._lines.block == "row" else "|"]
            case "styled":
                return [unicodedata.normalize("NFKC", token[0])]
            case "ten":
                return [" ", "10", " "]
            case "times":
                return ["×"]
            case "space" if token[0] == "\u2028":  # Unicode's line separator.
                return [" ", Boundary.LINE]
            case "space" | "hidden":
                return [" "]
        return []

    def _among_words(self, equation: SayAs, token: regex.Match[str]) -> list[str | Event]:
        """Its words must not join those that touch it."""
        before = [" "] if self._tail[-1].isalnum() else []
        after = [" "] if token.string[token.end()].isalnum() else []
        return [*before, equation, *after]

    def _raised(self, token: regex.Match[str], span: Span) -> list[str | Event]:
        before = token.string[max(0, token.start() - 20) : token.start()].removesuffix("</sub>")
        if token["lowered_text"]:
            kind, text = raised.of_fraction(before, token["raised_text"], token["lowered_text"])
        else:
            kind, text = raised.of_superscript(before, token["raised_text"])
        if kind == "equation":
            equation = SayAs(MappedText.standing_for(text, span), latex.KIND, "")
            return self._among_words(equation, token)
        return [text] if kind == "words" else []

    def _voice_tag(self, token: regex.Match[str], span: Span) -> list[str | Event]:
        change = VoiceChange(token["voice_name"].strip(" \t\"'“”"), span.end)
        if not self._at_line_start:
            return [" ", change]
        self._lines.block = "start"
        return [Boundary.PARAGRAPH, change]

    def _reading(self, token: regex.Match[str]) -> list[str | Event]:
        """<say-as>, <sub> or <phoneme>, with its content."""
        attributes = ssml.attributes_of(token["element_attributes"])
        span = self._pending.span(*token.span("content"))
        content = attributes.get("alias") or html.unescape(token["content"])
        words = MappedText.standing_for(" ".join(content.split()), span)
        if token["element"].lower() == "phoneme":
            return [
                Sounded(
                    words.text,
                    span if words else self._pending.span(*token.span()),
                    ssml.ipa_of(attributes),
                )
            ]
        if token["element"].lower() == "spell":
            return [SayAs(words, "characters", "")]
        is_lowered = token["element"].lower() == "sub" and not attributes
        if is_lowered and self._tail[-1].isalpha() and words.text.isalpha():  # HTML's, not SSML's.
            subscript = MappedText.standing_for(f"_{{{words.text}}}", span)
            return self._among_words(SayAs(subscript, latex.KIND, ""), token)
        if kind := attributes.get("interpret-as"):
            return [SayAs(words, kind.lower(), attributes.get("format", ""))]
        return [words]

    def _tag(self, token: regex.Match[str], span: Span) -> list[str | Event]:
        name, is_closing = token["name"].lower(), bool(token["closing"])
        if name in self._styles:
            return [StyleChange(None if is_closing else self._styles[name])]
        if name in self._sounds:
            return [f"<{token['closing'] or ''}{name}>"]
        if (events := ssml.events_for(name, is_closing, token["attributes"], span.end)) is not None:
            self._is_ssml |= name == "speak"
            return events
        if not self._clean:
            return [" ".join(token[0].split())]
        if name == "br" and token.string.startswith("\n", token.end()):  # As in verse.
            return [" ", Boundary.LINE]
        if name == "s" and self._is_ssml:  # A sentence, and not HTML's struck text.
            return [" ", Boundary.LINE]
        return html_tags.in_place_of(token["name"], is_closing, bool(token["attributes"]))
