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
from vaak.text.events import Boundary, Event, StyleChange, VoiceChange
from vaak.text.mapped import MappedText, Span

_BLOCK_TAGS = regex.compile(
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|figcaption|figure|footer"
    "|h[1-6r]|head|header|html|li|main|nav|[ou]l|p|pre|section|summary|table|tbody|tfoot|thead"
    "|title|tr"
)
_SPACING_TAGS = regex.compile("br|break|button|img|input|label|link|meta|option|t[dh]")
_INLINE_TAGS = regex.compile(
    "[abiqsu]|abbr|big|center|cite|code|del|em|emphasis|font|ins|kbd|mark|samp|small|span|speak"
    "|strike|strong|su[bp]|time|tt|var|wbr"
    "|laugh|chuckle|sigh|cough|sniffle|groan|yawn|gasp"  # Sounds, on a model that makes none.
)

_TAG = r"""(?P<tag><(?P<closing>/)?(?P<name>[A-Za-z][\w:-]{0,30}+)
           (?P<attributes>\s(?=[^<>=]{0,60}+=)[^<>]{0,2000}+)?\s?/?>)"""
_VOICE = r"""(?P<voice>(?:\[|<!--)\h{0,9}+(?i:voice)\h{0,9}+[:=]
    (?P<voice_name>[^\]\n]{0,200}?)(?:\](?!\()|-->))"""
# A lone space between words is left in the text, which spares the scanner a token a word.
_SPACE = r"(?:[^\S\ ]|(?<=\s)\ )"
_LAYOUT = rf"(?P<blank>\n(?=[^\S\n]{{0,200}}+\n)) | (?P<space>{_SPACE}|[\x1c-\x1f])"
_MARKUP = rf"""
    (?P<rule>\n[ \t>]{{0,40}}+(?:[-=*_|:][ \t]{{0,3}}+){{3,200}}+(?=\n)
      | \n[ \t]{{0,40}}+(?:```|~~~)[\w+#\ -]{{0,30}}+(?=\n)
      | \n\ {{0,3}}+\[[^\]\n^]{{1,100}}+\]:\ (?:https?:|[./#])[^\n]{{0,300}}+(?=\n)
      | \n(?=[ \t>]{{0,200}}+\n))
  | (?P<line>\n(?P<indent>[ \t]{{0,40}}+)(?:>[ \t]?){{0,10}}+
      (?: (?P<heading>\#{{1,6}}[ \t]) | (?P<row>\|)
        | (?P<bullet>[-*+•◦▪‣●][ \t](?:\[[ xX]\][ \t])?)
        | (?P<number>\d{{1,3}})(?P<dot>[.)][ \t]) )?)
  | {_VOICE}
  | (?P<space>{_SPACE} | <!--(?:(?!<!--|-->).){{0,5000}}+-->
      | <(?i:script|style)\b(?:(?!</?(?i:script|style)).){{0,5000}}+</(?i:script|style)>
      | <!(?i:doctype)[^<>]{{0,200}}+> | <\?xml[^<>]{{0,200}}+> | <https?://[^\s<>]++>
      | (?<![\w/])(?:https?://|www\.)(?:[^\s<>()\[\]।"]|\([^\s()]{{0,100}}+\))+(?<![.,;:!?*_'])
      | [\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}\p{{Regional_Indicator}}•→←⇒\u2500-\u25ff])
  | {_TAG}
  | (?P<entity>&(?:\#\d{{1,7}}|\#[xX][0-9a-fA-F]{{1,6}}|[A-Za-z]\w{{1,30}});)
  | (?P<times>(?<=\d)\*(?=\d))
  | (?P<pipe>\|)
  | (?P<styled>[\uff01-\uff5e\ufb00-\ufb06\U0001d400-\U0001d7ff])
  | (?P<dropped>\]\((?:[^()\s]|\([^()\s]{{0,100}}+\)){{0,2000}}+(?:\ "[^"\n]{{0,200}}+")?\)
      | \x1b\[[\d;]{{0,30}}+[A-Za-z]
      | \]\[\w{{0,30}}+\] | \[\^\w{{1,20}}+\]:? | !?\[ | [\]`] | (?!(?<=\d\ )\*\ )\* | ~~
      | (?<![\p{{L}}\p{{M}}\d])_++ | _++(?![\p{{L}}\p{{M}}\d]) | (?<![\w&])\#++ | \\(?=[[:punct:]])
      | (?![\u200c\u200d])
        [\p{{Cc}}\p{{Cf}}\p{{Cs}}\p{{Co}}\p{{Variation_Selector}}\u20e3\ufffc\ufffd])
"""
# Every construct that can hold a space, cut short by the end of what has arrived.
_OPEN = r"""(?:
    \n[^\p{L}\n]{0,1000}+ | \n[ \t>]{0,40}+(?:```|~~~|\[|[-*+•◦▪‣●][ \t]\[)[^\n]{0,410}+
  | <!--(?:(?!<!--|-->).){0,5000}+
  | <(?i:script|style)\b(?:(?!</?(?i:script|style)).){0,5000}+(?:</?[A-Za-z]{0,6})?
  | \[\h{0,9}+(?:[A-Za-z]{0,5}|(?i:voice)[^\]\n]{0,220}+\]?)
  | <[/!?]?[A-Za-z][^<>]{0,2040}+
  | \]\(\S{0,2000}+\ (?:"[^"\n]{0,200}+"?)?
)\Z"""
_FLAGS = regex.VERBOSE | regex.DOTALL
_AS_TYPED = regex.compile(rf"{_LAYOUT} | {_VOICE} | {_TAG} | (?P<dropped>\p{{Cs}})", _FLAGS)
_CLEANED = regex.compile(_MARKUP, _FLAGS)
_STILL_OPEN = regex.compile(_OPEN, _FLAGS)
VOICE_TAG = regex.compile(_VOICE, _FLAGS)
_PLAIN_SPACES = str.maketrans("\r\u00a0\u2009\u202f\u3000", "\n    ")
_UNSEEN = regex.compile(r"\r(?=\n)|\ufeff")
_LAST_SPACE = regex.compile(r"\s", regex.REVERSE)


class MarkupScanner(Stage[MappedText, list[Event]]):
    """`styles` maps a tag's name to its style. Tags named in `sounds` stay in the text.

    With `clean` off, white space is tidied and style and voice tags are read, and nothing more.
    """

    def __init__(
        self, styles: Mapping[str, str], sounds: Collection[str] = (), clean: bool = True
    ) -> None:
        self._styles = styles
        self._sounds = sounds
        self._clean = clean
        self._pending = MappedText.standing_for("\n", Span(0, 0))
        self._position = 0
        self._ended_in_return = False
        self._block: str | None = "start"
        self._at_line_start = True
        self._after_space = True
        self._words: list[MappedText] = []
        self._events: list[Event] = []

    def push(self, piece: MappedText) -> list[Event]:
        piece = self._with_plain_spaces(piece)
        self._pending += piece
        last_space = _LAST_SPACE.search(piece.text)
        if last_space is None:
            return []
        limit = len(self._pending) - len(piece) + last_space.end()
        if unfinished := _STILL_OPEN.search(self._pending.text, self._position):
            limit = min(limit, unfinished.start())
        return self._scan(limit)

    def flush(self) -> list[Event]:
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
        pending, pattern = self._pending, _CLEANED if self._clean else _AS_TYPED
        for token in pattern.finditer(pending.text, self._position):
            if token.start() >= limit:
                break
            self._add_words(pending[self._position : token.start()])
            span = pending.span(*token.span())
            for item in self._read(token, span):
                if isinstance(item, str):
                    self._add_words(MappedText.standing_for(item, span))
                else:
                    self._add_event(item)
            self._at_line_start |= token[0].startswith("\n")
            self._position = token.end()
        self._add_words(pending[self._position : limit])
        position = max(self._position, limit)
        if pending.text.startswith("\n", position):  # Whatever follows, this word has ended.
            self._add_words(pending[position : position + 1].respelt(" "))

        # The patterns look up to two characters back.
        context = max(0, position - 2)
        self._pending, self._position = pending[context:], position - context
        self._end_words()
        events, self._events = self._events, []
        return events

    def _add_words(self, words: MappedText) -> None:
        if self._after_space and words.text.startswith(" "):
            words = words[1:]
        if words:
            self._words.append(words)
            self._after_space = words.text[-1].isspace()
            self._at_line_start &= words.text.isspace()

    def _add_event(self, event: Event) -> None:
        self._end_words()
        self._events.append(event)
        self._after_space |= isinstance(event, Boundary)

    def _end_words(self) -> None:
        if self._words:
            self._events.append(MappedText.join(self._words))
            self._words = []

    def _read(self, token: regex.Match[str], span: Span) -> list[str | Event]:
        """What takes a token's place."""
        match token.lastgroup:
            case "blank" | "rule":
                self._block = "start"
                return [" ", Boundary.PARAGRAPH]
            case "line":
                return [" ", *self._line_start(token)]
            case "voice":
                return self._voice_tag(token, span)
            case "tag":
                return self._tag(token)
            case "entity":
                character = html.unescape(token[0])
                if character.isspace():
                    return [" "]
                return [character] if character.isprintable() else []
            case "pipe":
                return [", " if self._block == "row" else "|"]
            case "styled":
                return [unicodedata.normalize("NFKC", token[0])]
            case "times":
                return ["×"]
            case "space":
                return [" "]
        return []

    def _line_start(self, token: regex.Match[str]) -> list[str | Event]:
        """A line break ends a sentence only beside a heading, list item or table row."""
        before, number = self._block, token["number"]
        if number and (before or int(number) == 1):
            self._block = "bullet"
            return [Boundary.LINE, f"{number}, "]
        self._block = next((kind for kind in ("heading", "row", "bullet") if token[kind]), None)
        if before == "bullet" and token["indent"] and not self._block:
            self._block = before
            return []
        if "heading" in (before, self._block):
            return [Boundary.PARAGRAPH]
        if self._block or before not in (None, "start"):
            return [Boundary.LINE]
        # A wrapped line that happens to begin with a number and a stop.
        return [f"{number}{token['dot'][0]} "] if number else []

    def _voice_tag(self, token: regex.Match[str], span: Span) -> list[str | Event]:
        change = VoiceChange(token["voice_name"].strip(" \t\"'“”"), span.end)
        if not self._at_line_start:
            return [" ", change]
        self._block = "start"
        return [Boundary.PARAGRAPH, change]

    def _tag(self, token: regex.Match[str]) -> list[str | Event]:
        name = token["name"].lower()
        if name in self._styles:
            return [StyleChange(None if token["closing"] else self._styles[name])]
        if name in self._sounds:
            return [f"<{token['closing'] or ''}{name}>"]
        if not self._clean:
            return [" ".join(token[0].split())]
        if _BLOCK_TAGS.fullmatch(name):
            is_paragraph = name == "p" or name[1:].isdigit()
            return [" ", Boundary.PARAGRAPH if is_paragraph else Boundary.LINE]
        if _INLINE_TAGS.fullmatch(name):
            return []
        if _SPACING_TAGS.fullmatch(name) or token["closing"] or token["attributes"]:
            return [" "]
        return [f" {token['name']} "]  # A word in angle brackets is still a word.
