"""Signs that stand for words."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.maths.vocabulary import vocabulary
from vaak.text.reading.context import Context
from vaak.text.reading.money import currency_name
from vaak.text.reading.quantities import with_unit
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import Wording

# Numbers, single letters and signs, with no word among them.
_SUM_PART = (
    r"(?:[\d.,%+×*/÷^²³√()=<>≤≥ −–\p{Sc}-]|(?<!\p{L})[A-Za-z]{1,2}(?<=\d[a-z]+|\b.)(?!\p{L}))"
)
_SUM_BEFORE = regex.compile(rf"{_SUM_PART}{{0,60}}\Z", regex.REVERSE)
_SUM_AFTER = regex.compile(rf"{_SUM_PART}{{0,60}}")
_OPERATOR = regex.compile(r"[\w)%] ?[+×*÷^] ?[\w(]|[²³√]")
_EQUATION = regex.compile(r"[\w)%²³] ?= ?[-−(\p{Sc}]?\w")
_VARIABLE = regex.compile(r"\b\d*[a-z]\b")
_IN_AN_ENGLISH_NAME = regex.compile(r"(?<=[A-Za-z] ?)& ?[A-Za-z]|(?<=[A-Za-z]{2})\+")
_STROKE_OF_A_CODE = regex.compile(r"(?<=\b[A-Za-z]|[a-z]\.[a-z]{2,6})/|/[A-Za-z]\b")
_DIVIDES_A_POWER = regex.compile(r"(?<=(?<!\p{L})\p{L}{1,3} ?)/ ?\p{L}[²³]")
_BETWEEN_VARIABLES = regex.compile(
    r"(?<=(?:(?<![\p{L}/])[A-Za-z\p{Greek}]|[)²³]) ?)/ ?(?:[A-Za-z\p{Greek}](?![\p{L}/])|\()"
)
_BETWEEN_SMALL_LETTERS = regex.compile(r"(?<=[a-z] )/ [a-z]|(?<=[a-z])/[a-z]")
_ARROW = regex.compile("[→⇒⟶⇌]")
_MASS_NUMBER = regex.compile(r"(?<![^ (])[⁰¹²³⁴-⁹]+(?:[B-HK-Z]|[B-GK-LNPR-VZ][a-z])\b")
_RAISED_ON = regex.compile(
    r"""(?x)(?: \b\d{1,3} | \) | (?<!\p{Greek}{2})\p{Greek} | \b(?:sin|cos|tan|sec|cot)
      | (?<![^\P{L}\p{Greek}])(?!(?:i[stn]|[mhwb]e|us|of|to|[sgdn]o|o[nr]|up)\Z)[A-Za-z]{1,2} )\Z"""
)


def is_in_a_sum(text: str, start: int, end: int) -> bool:
    """Whether the dash between these places has arithmetic or algebra on either side."""
    before, after = _SUM_BEFORE.search(text, max(0, start - 60), start), _SUM_AFTER.match(text, end)
    assert before and after
    left, right = before[0].strip(" ,."), after[0].strip(" ,.")
    if not left or not right:
        return False
    is_spaced = " " in text[start:end]
    is_algebra = _VARIABLE.search(left) and _VARIABLE.search(right)
    has_operator = _OPERATOR.search(f"{left}-{right}") or _EQUATION.search(left)
    return bool(_EQUATION.search(right) or (is_spaced and (is_algebra or has_operator)))


def _divides_variables(text: str, stroke: int) -> bool:
    """It takes some other sign of algebra to tell a/b from I/O."""
    if not _BETWEEN_VARIABLES.match(text, stroke):
        return False
    before = _SUM_BEFORE.search(text, max(0, stroke - 60), stroke)
    after = _SUM_AFTER.match(text, stroke)
    assert before and after
    around = before[0] + after[0]
    divides_a_bracket = before[0].rstrip().endswith(")") and after[0].lstrip("/ ")[:1].islower()
    return bool(divides_a_bracket or "=" in around or _OPERATOR.search(around))


@rule(r"(?<![\w)%/.-]|\d[ ])[-–](?!\d{6}\b)(?=\p{Sc}?(?P<number>\.?\d[\d.,]*+)(?P<unit>[ ]?[%°])?)")
def minus(found: Match, context: Context) -> list[Proposal]:
    """Or a hyphen, typed with a space before it."""
    number = found["number"].rstrip(".,")
    counted = context.cues_after(found.start("number") + len(number))
    seen = facts(
        decimal="." in number,
        with_a_unit=found["unit"] or not counted.isdisjoint(("unit", "signed", "scale")),
        money=found.start("number") > found.end(),
        like_a_year=len(number) == 4
        and number.startswith(("19", "20"))
        and found.start() > context.start,
    )
    words = context.wording.patterns.minus
    return [Proposal(words, found.end(), seen), Proposal(" ", found.end(), kind="hyphen")]


@rule(r"""− | (?<=(?:(?<!\p{L})[a-z]|[)²³])[ ])[-–](?=[ ](?:[a-z](?!\p{L})|[\d(]))
    | (?<=\d[ ])[-–](?=[ ](?:[a-z](?!\p{L})|\())
    | (?<=[\w)][ ]?)\*\*?(?=[ ]?[\w(])""")
def operator(found: Match, context: Context) -> str | None:
    """Beside a letter or a bracket. A dash between two numbers belongs to `pairs.py`."""
    wording, text, (start, end) = context.wording, found.string, found.span()
    if found[0] in "-–":
        return wording.patterns.minus if is_in_a_sum(text, start - 1, end + 1) else None
    if found[0] == "−":
        return wording.patterns.minus
    is_between_operands = regex.search(r"(?:[\d)]|\b\p{L}) ?\Z", text[max(0, start - 3) : start])
    if not is_between_operands or (text[start - 1] == " ") != (text[end] == " "):
        return None
    return wording.symbol("^") if found[0] == "**" else wording.patterns.times


# "Settings > Privacy" is a path through menus, and "well<laugh>" has a tag.
@rule(r"""(?: [≤≥∈∉∋⊂⊄⊆⊃⊇≪≫≡≅∝⊥∥∤⇔] | [<>]=
    | [<>](?=[ ]?[-\p{Sc}]?\d) | (?<=[ ])(?:<(?=[ ]\w)|>(?=[ ]\w\b))
    | (?<=[\w)])<(?=\w)(?![\w /]+>|\p{Lu}\p{Ll}{2}) | (?<=\b\p{Ll}\w*[ ])>(?=[ ]\p{Ll})
    | (?<=(?<![\w</])\p{Ll}\w*)>(?=\p{Ll}) )[ ]?""")
def comparison(found: Match, context: Context) -> str:
    """Its words have {} for what follows, which comes first in an Indian language."""
    patterns = context.wording.patterns
    sign = found[0].strip().replace("<=", "≤").replace(">=", "≥")
    words = {
        "<": patterns.less,
        ">": patterns.greater,
        "≤": patterns.at_most,
        "≥": patterns.at_least,
    }
    if sign in words:
        return words[sign]
    relation = vocabulary(context.wording.language.code).relations[sign]
    return relation if "{}" in relation else relation + " {}"


@rule(r"[∩∪∖∧∨¬∀∃∄∴∵∠∇∓⊕⊗∅∂∑∏∫∮]")
def mathematical_sign(found: Match, context: Context) -> str | None:
    words = vocabulary(context.wording.language.code)
    return (words.signs | words.symbols | words.operators).get(found[0])


@rule(r"(?:\#|№[ ]?)(?=\d)")
def number_sign(found: Match, context: Context) -> str:
    return context.wording.symbol("№")


@rule(r"""(?<!\w)(?P<word>«number_words»)(?P<stop>\.?)
    (?:(?P<colon>[ ]?:)|(?=[ ]?(?:(?P<digits>\d++)|[A-Za-z]{1,12}+[-/]?\d|[Xx]{2}|…\d))
      | (?<=\.)(?P<word_next>(?=[ ]\p{Ll})))""")
def number_word(found: Match, context: Context) -> Proposal:
    """It may also be a plain no, at the end of a sentence."""
    words = context.wording.number_word(found["word"]) + (":" if found["colon"] else "")
    counted = context.cues_after(found.end("digits")) if found["digits"] else frozenset()
    seen = facts(
        with_a_stop=found["stop"],
        capital=found["word"].istitle() and found.start() > context.start,
        shouted=found["word"].isupper() and not found["stop"],
        before_digits=found["digits"],
        before_a_small_letter=found["word_next"] is not None,
        counts_something=not counted.isdisjoint(("plural", "counted", "period", "scale", "unit")),
    )
    return Proposal(words, found.end(), seen)


@rule(r"(?<=(?:[\p{Lu}\p{Lo}]\w*|[.)]|\b«parties»)[ ])v\.(?=[ ]?\p{Lu})")
def against(found: Match, context: Context) -> str:
    """In the name of a case at law. After a common noun, it is a variable."""
    return context.wording.english.cues["versus"][0]


@rule(r"(?<=\b\d{1,3})\*(?![\w*])")
def not_out(found: Match, context: Context) -> str:
    return context.wording.symbol("not out")


@rule(r"(?<=[\w)][ ]?)[→⇒⟶⇌](?=[ ]?[\w(\p{Sc}])")
def arrow(found: Match, context: Context) -> Proposal:
    """In a reaction, something is added on one side of it."""
    wording, around = context.wording, found.string[max(0, found.start() - 60) : found.end() + 60]
    if " + " in around:
        return Proposal(wording.symbol("→"), found.end())
    is_a_path = len(_ARROW.findall(around)) > 1 or wording.patterns.range.startswith("+")
    return Proposal("," if is_a_path else wording.patterns.range, found.end())


@rule(r"""(?P<raised>(?P<negative>⁻)?⁺?(?P<digits>[⁰¹²³⁴-⁹]+))
    | \^(?:(?P<digits>[23])|\(?(?P<negative>[-−])(?P<digits>\d{1,3})\)?)(?!\.?\d)""")
def superscript(found: Match, context: Context) -> Proposal | str:
    words = _power(found, context.wording)
    if words and found.string.endswith("10", 0, found.start()):
        return Proposal(*with_unit(words, found.string, found.end(), context.wording))
    return words


def _power(found: Match, wording: Wording) -> str:
    """After a number or a variable. Anywhere else it is a footnote's mark."""
    digits = unicodedata.normalize("NFKC", found["digits"])
    if found["negative"]:
        return f"{wording.symbol('^')} {wording.patterns.minus} {wording.number(digits)}"
    if _MASS_NUMBER.match(found.string, found.start()):
        return wording.number(digits)
    if found["raised"] and not _RAISED_ON.search(
        found.string[max(0, found.start() - 5) : found.start()]
    ):
        return ""
    return power_of(digits, wording)


def power_of(digits: str, wording: Wording) -> str:
    raised = {"2": "²", "3": "³"}.get(digits)
    if raised in wording.language.symbols:
        return wording.symbol(str(raised))
    return f"{wording.symbol('^')} {wording.number(digits)}"


@rule(r"(?<!\p{Greek})\p{Greek}(?!\p{Greek})")
def greek_letter(found: Match, context: Context) -> str | None:
    name = unicodedata.name(found[0], "")
    if "LETTER" not in name:
        return None
    return context.wording.english.symbols.get(found[0].lower(), name.split()[-1].lower())


@rule(r"""(?<=\d)[/⁄:_](?=\d) | (?<=\d[ ])/(?=[ ]\d) | (?<=[ ])[<>](?=[ ])
    | (?<=\w)[<>](?=\p{Lu}\p{Ll}{2})
    | (?P<stroke>(?<=[\p{L}\p{M}\d][ ]?)/(?=[ ]?[\p{L}\d]))
    | (?P<beside_a_bracket>(?<=[\w)²³][ ]?)/(?=[ ]?[\w(]))
    | (?P<silent>(?<=[\w)%])\*++(?![\d*])|…(?=\d)|[→⇒⟶⇌]|==++(?![ ]?[\w(])|=(?==))""")
def separator(found: Match, context: Context) -> str | None:
    if found["silent"]:
        return " "  # A footnote's star, or the dots before an account's last digits.
    if found[0] == "/" and _divides_variables(found.string, found.start()):
        return context.wording.symbol("÷")
    if found["beside_a_bracket"]:
        return None
    if not found["stroke"]:
        return ","
    if _DIVIDES_A_POWER.match(found.string, found.start()):
        return context.wording.symbol("÷")
    if all(
        p.match(found.string, found.start()) for p in (_BETWEEN_VARIABLES, _BETWEEN_SMALL_LETTERS)
    ):
        return context.wording.symbol("/")
    if not regex.search(r"\d", found.string[found.start() - 1 : found.end() + 1]):
        return " "
    is_in_a_code = _STROKE_OF_A_CODE.match(found.string, found.start())
    return context.wording.symbol("/") if is_in_a_code else ","


@rule(r"""[&=×÷±≠≈√∞↑↓^%@\#*№] | (?!\$[({])\p{Sc}  # $( and ${ are a shell's, and not money.
    | ~(?=[ ]?\p{Sc}?\d)
    | (?<=[\w )])\+(?=[\w (]) | (?<=\d|\b[A-Z]\+?)\+ | \+(?=\p{Sc}?\d)""")
def sign(found: Match, context: Context) -> str | None:
    wording, written = context.wording, found[0]
    patterns = wording.patterns
    if written in wording.currencies:
        return currency_name(written, wording).rpartition("|")[2]
    if _IN_AN_ENGLISH_NAME.match(found.string, found.start()):
        patterns = wording.english.patterns
    if written == "%":
        return wording.measured("", "concentr-percent", is_one=False)
    words = {
        "&": patterns.ampersand,
        "=": patterns.equals,
        "+": patterns.plus,
        "×": patterns.times,
        "±": f"{patterns.plus} {patterns.minus}",
        "≈": wording.symbol("~"),
    }
    return words.get(written) or (
        wording.symbol(written) if written in wording.english.symbols else None
    )
