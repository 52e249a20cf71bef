"""Makes untidy typing tidy, so that each rule need know only one way to write its shape."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.mapped import MappedText
from vaak.text.reading.wording import WORD_END, WORD_START, Wording

_TYPED_FOR = {"º": "°", "˚": "°", "ः": ":", "\u0983": ":", "\u0b03": ":"}
_OTHER_FORMS = regex.compile(
    r"[^\D0-9]|[¼-¾⅐-⅞\u3380-\u33df]|[º˚](?<=\d ?.)|[ः\u0983\u0b03](?<=\d.)(?=\d)"
    r"|(?<=\d)[\u02b0-\u02e4\u1d43-\u1d5b\u207f]{2}"  # A raised ending, as of an ordinal.
)
_DIGIT = regex.compile(r"\d")
# No number in a list begins with 0, and none has paise or a closing "/-" but its last.
_SPACED_THOUSANDS = regex.compile(
    r"""[1-9](?<![\d,.].)\d{0,2}(?:[ ]?,[ ]?\d\d){0,3}[ ]?,[ ]?(?:0\d\d|\d{3}(?=\.\d\d\b|/-))(?!\d)
      | [1-9](?<![\d,.].)\d?(?:,\d\d,[ ]|,[ ]\d\d,)\d{3}(?![\d,])""",
    regex.VERBOSE,
)
_MINUTES = rf"\d\d[ ]?[AaPp]\.?[Mm]{WORD_END}"
# Each pattern looks ahead before it looks behind, which spares most characters the search.
_NEEDLESS = rf"""(?=[ .:/])(?:
    (?=[ .:/-]{{1,4}}\d)(?<={WORD_START}«currencies»|\p{{Sc}})(?:
        (?:[ ]?\.|\.?/-)(?=[ ]\d)(?<!\d[ ]?\S{{1,5}})  # INR. 500
      | (?:[ ]\.|:)(?=\d))  # Rs .500
  | [ ](?=\S{{1,3}}[ ]?\d)«rupee_marks»(?<={WORD_START}«rupee_marks»[ ]\S+)  # Rs. INR 500
  | (?<=\d)[ ](?:(?=«english_ordinals»[ ]\p{{L}}) | (?=:[ ]?{_MINUTES}))  # 2 nd, and 9 :30 am
  | (?<=:)[ ](?={_MINUTES})(?<=\b\d\d?[ ]?:[ ]))  # 9: 30 am
"""
# In "Nos.65,100 and 126", a comma parts two numbers.
_COMMA_IN_A_LIST = r",(?=[1-9])(?<=\b(?i:«listed»)\.?[ ]?(?:\d{1,5},[ ]?){1,20})"
_WANTS_A_SPACE = regex.compile(
    r""",(?=\d)(?:(?<=[\p{L}\p{M})],) | (?<=\d,)(?=\d{4}\b) | (?<=\b(?:19|20)\d\d,))
      | :(?:(?<=[\p{L}\p{M}]{2}:)(?=[\d\p{Sc}A-Za-z]) | (?<=[A-Za-z]{2}:)(?=\p{L})
          | (?<=\d:)(?=\p{L}))
      | \.(?<=\d\.)(?=\p{Lu}{2}|\p{Lu}\.)(?![\w.-]{0,60}+@)""",
    regex.VERBOSE,
)
_AFTER_A_KNOWN_WORD = r"(?<=\b(?:«number_words»|«doubtful_forms»))"
# As in PW.1 and Art.226, where an engine would say "dot".
_STOP_BEFORE_NUMBER = regex.compile(
    r"\.(?=\d++(?![\w.-]{0,60}+@|\.?[a-z]))(?<=(?<![\w@-])[\p{L}\p{M}]{1,24}\.)"
)


def tidied(text: MappedText, wording: Wording) -> MappedText:
    text = plain_forms(text)
    if not _DIGIT.search(text.text):
        return text.sub(_WANTS_A_SPACE, lambda mark: f"{mark[0]} ")
    text = text.sub(wording.pattern(_COMMA_IN_A_LIST), ", ")
    text = text.sub(_SPACED_THOUSANDS, lambda number: number[0].replace(" ", ""))
    text = text.sub(wording.pattern(_NEEDLESS), "")
    text = text.sub(_WANTS_A_SPACE, lambda mark: f"{mark[0]} ")
    return text.sub(_STOP_BEFORE_NUMBER, lambda stop: _gap_before_number(stop, wording))


def _gap_before_number(stop: regex.Match[str], wording: Wording) -> str:
    """A currency's mark and "no." keep the stop by which they are known."""
    if stop.string.endswith(wording.dotted_marks, 0, stop.end()):
        return "."
    return ". " if wording.pattern(_AFTER_A_KNOWN_WORD).match(stop.string, stop.start()) else " "


def plain_forms(text: MappedText) -> MappedText:
    """With ASCII digits, and with ½ and ㎡ written out as the rules expect them."""

    def plain(found: regex.Match[str]) -> str:
        if found[0].isdecimal():
            return str(unicodedata.decimal(found[0], 0))
        if found[0] in _TYPED_FOR:
            return _TYPED_FOR[found[0]]
        parts = unicodedata.normalize("NFKC", found[0]).replace("∕", "/")
        follows_digit = found.string[found.start() - 1 : found.start()].isdigit()
        return f" {parts}" if follows_digit and "⁄" in parts else parts

    return text.sub(_OTHER_FORMS, plain)
