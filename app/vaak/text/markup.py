"""Removes markdown, HTML, links, emoji and control characters, and keeps every word.

Text may arrive in any pieces, so this is a scanner and not a parser: each construct is known by
its own few characters, and one that is still open at the end of a piece waits for the next.
What comes out has single spaces, `LINE` where layout ends a sentence, and `PARAGRAPH`.
"""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Collection

import regex

LINE, PARAGRAPH = "\u2028", "\u2029"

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
_LAYOUT = r"(?P<blank>\n(?=[^\S\n]{0,200}+\n)) | (?P<space>[\s\x1c-\x1f])"
_MARKUP = rf"""
    (?P<rule>\n[ \t>]{{0,40}}+(?:[-=*_|:][ \t]{{0,3}}+){{3,200}}+(?=\n)
      | \n[ \t]{{0,40}}+(?:```|~~~)[\w+#\ -]{{0,30}}+(?=\n)
      | \n\ {{0,3}}+\[[^\]\n^]{{1,100}}+\]:\ (?:https?:|[./#])[^\n]{{0,300}}+(?=\n)
      | \n(?=[ \t>]{{0,200}}+\n))
  | (?P<line>\n(?P<indent>[ \t]{{0,40}}+)(?:>[ \t]?){{0,10}}+
      (?: (?P<heading>\#{{1,6}}[ \t]) | (?P<row>\|)
        | (?P<bullet>[-*+•◦▪‣●][ \t](?:\[[ xX]\][ \t])?)
        | (?P<number>\d{{1,3}})(?P<dot>[.)][ \t]) )?)
  | (?P<space>\s | <!--(?:(?!<!--|-->).){{0,5000}}+-->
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
  | <[/!?]?[A-Za-z][^<>]{0,2040}+
  | \]\(\S{0,2000}+\ (?:"[^"\n]{0,200}+"?)?
)\Z"""
_FLAGS = regex.VERBOSE | regex.DOTALL
_AS_TYPED = regex.compile(rf"{_LAYOUT} | {_TAG} | (?P<dropped>\p{{Cs}})", _FLAGS)
_CLEANED = regex.compile(_MARKUP, _FLAGS)
_STILL_OPEN = regex.compile(_OPEN, _FLAGS)
_PLAIN_SPACES = str.maketrans("\r\u00a0\u2009\u202f\u3000", "\n    ", "\ufeff")
_LAST_SPACE = regex.compile(r"\s", regex.REVERSE)


class Markup:
    """Tags named in `kept` pass as `<name>`. With `clean` off, only white space is tidied."""

    def __init__(self, kept: Collection[str] = (), clean: bool = True) -> None:
        self._kept, self._clean = kept, clean
        self._text, self._position = "\n", 0
        self._after_return = False
        self._block: str | None = "start"
        self._out: list[str] = []
        self._spaced = True

    def push(self, piece: str) -> str:
        if piece:
            joined, self._after_return = self._after_return, piece.endswith("\r")
            piece = piece.removeprefix("\n") if joined else piece
            piece = piece.replace("\r\n", "\n").translate(_PLAIN_SPACES)
        self._text += piece
        if (space := _LAST_SPACE.search(piece)) is None:
            return ""
        limit = len(self._text) - len(piece) + space.end()
        if unfinished := _STILL_OPEN.search(self._text, self._position):
            limit = min(limit, unfinished.start())
        return self._scan(limit)

    def flush(self) -> str:
        self._text += "\n"
        return self._scan(len(self._text) - 1)

    def _scan(self, limit: int) -> str:
        text = self._text
        for token in (_CLEANED if self._clean else _AS_TYPED).finditer(text, self._position):
            if token.start() >= limit:
                break
            self._emit(text[self._position : token.start()])
            self._emit(self._replacement(token))
            self._position = token.end()
        self._emit(text[self._position : limit])
        position = max(self._position, limit)
        if text.startswith("\n", position):  # Whatever the next line is, this word has ended.
            self._emit(" ")
        context = max(0, position - 2)
        self._text, self._position = text[context:], position - context
        out, self._out = "".join(self._out), []
        return out

    def _emit(self, text: str) -> None:
        if text := text.removeprefix(" ") if self._spaced else text:
            self._out.append(text)
            self._spaced = text[-1].isspace()

    def _replacement(self, token: regex.Match[str]) -> str:
        match token.lastgroup:
            case "blank" | "rule":
                self._block = "start"
                return " " + PARAGRAPH
            case "line":
                return " " + self._line_start(token)
            case "tag":
                return self._tag(token)
            case "entity":
                character = html.unescape(token[0])
                return " " if character.isspace() else character * character.isprintable()
            case "pipe":
                return ", " if self._block == "row" else "|"
            case "styled":
                return unicodedata.normalize("NFKC", token[0])
            case "times":
                return "×"
            case "space":
                return " "
        return ""

    def _line_start(self, token: regex.Match[str]) -> str:
        """A line break ends a sentence only beside a heading, list item or table row."""
        before, number = self._block, token["number"]
        if number and (before or int(number) == 1):
            self._block = "bullet"
            return f"{LINE}{number}, "
        self._block = next((kind for kind in ("heading", "row", "bullet") if token[kind]), None)
        if before == "bullet" and token["indent"] and not self._block:
            self._block = before
            return ""
        if "heading" in (before, self._block):
            return PARAGRAPH
        wrapped = number + token["dot"][0] + " " if number else ""
        return LINE if self._block or before not in (None, "start") else wrapped

    def _tag(self, token: regex.Match[str]) -> str:
        name = token["name"].lower()
        if name in self._kept:
            return f"<{token['closing'] or ''}{name}>"
        if not self._clean:
            return " ".join(token[0].split())
        if _BLOCK_TAGS.fullmatch(name):
            return " " + (PARAGRAPH if name == "p" or name[1:].isdigit() else LINE)
        if _INLINE_TAGS.fullmatch(name):
            return ""
        if _SPACING_TAGS.fullmatch(name) or token["closing"] or token["attributes"]:
            return " "
        return f" {token['name']} "  # A word in angle brackets is still a word.
