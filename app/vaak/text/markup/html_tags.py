"""What takes the place of an HTML tag, or of an SSML tag that Vaak does not obey."""

import regex

from vaak.text.markup.events import Boundary, Event, Heading

_BLOCK_TAGS = regex.compile(
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|figcaption|figure|footer"
    "|h[1-6r]|head|header|html|li|main|nav|[ou]l|p|pre|section|summary|table|tbody|tfoot|thead"
    "|title|tr"
    "|answer|final_answer|final|output|reply|response|result|solution"  # Around a model's reply.
)
_SPACING_TAGS = regex.compile("br|button|img|input|label|link|meta|option|t[dh]")
_INLINE_TAGS = regex.compile(
    "[abiqsu]|abbr|big|center|cite|code|del|em|emphasis|font|ins|kbd|mark|samp|small|span"
    "|strike|strong|su[bp]|time|tt|var|wbr"
    "|phoneme|say-as|token|w"
)
_SOUNDS = ("laugh", "chuckle", "sigh", "cough", "sniffle", "groan", "yawn", "gasp")
NEVER_CLOSED = ("br", "hr", "wbr", "break", *_SOUNDS)


def in_place_of(name: str, is_closing: bool, has_attributes: bool) -> list[str | Event]:
    tag = name.lower()
    if regex.fullmatch("h[1-6]", tag) and not is_closing:
        return [" ", Boundary.PARAGRAPH, Heading(int(tag[1]))]
    if _BLOCK_TAGS.fullmatch(tag):
        is_paragraph = tag == "p" or tag[1:].isdigit()
        return [" ", Boundary.PARAGRAPH if is_paragraph else Boundary.LINE]
    if _INLINE_TAGS.fullmatch(tag) or tag in _SOUNDS:  # A sound, on a model that makes none.
        return []
    if _SPACING_TAGS.fullmatch(tag) or is_closing or has_attributes or ":" in tag:
        return [" "]
    return [f" {name} "]  # A word in angle brackets is still a word.
