"""The constructs of markdown, HTML and SSML, each known by its own few characters."""

from collections.abc import Sequence
from typing import NamedTuple

from vaak.text.given_phonemes import IPA_SIGN, SURELY_IPA
from vaak.text.languages import sentence_marks
from vaak.text.markup import latex
from vaak.text.urls import HOST

LONGEST_LINK = 8000
_MARKS = sentence_marks()


class Construct(NamedTuple):
    """A row of the grammar, in verbose patterns. The scanner knows it by its `name`.

    The scanner reads up to the last space that has arrived. So a construct that holds a space, or
    looks past one, also lists how it looks while it is `unfinished`, and the scanner then waits.
    No construct begins inside a word or with a lone space.
    """

    name: str
    whole: str
    unfinished: Sequence[str] = ()


# Lines and blocks. Each begins with the line break before it.

_FENCE = r"\n(?:---|\+\+\+)[ \t]{0,40}+"
_FIELDS = rf"\A{_FENCE}\n(?P<fields>(?=[\w-]{{1,40}}+\ ?[:=])(?:(?!{_FENCE}\n).){{0,5000}}+)"
_FRONT_MATTER = Construct(
    "front_matter",
    rf"{_FIELDS}{_FENCE}(?=\n)",
    unfinished=[rf"\A{_FENCE}\n[\w-]{{0,40}}+\ ? | {_FIELDS}"],
)
_SIGNS_ONLY = r"\n[^\p{L}\n]{0,1000}+"
_CODE_FENCE = r"""(?:`{3,9}+|~{3,9}+)\ ?[\w+\#.:/-]{0,60}+
    (?:\ ?\{[^{}\n]{0,200}+\} | \ \w{1,20}+=(?:"[^"\n]{0,100}+"|\S{1,100}+)){0,5}+"""
_DEFINITION = r"""\[[^\]\n^]{1,100}+\]:\ (?:https?:|\.{0,2}/|\#[a-z])\S{0,300}+
    (?:\ ["'(][^\n]{0,100}?["')])?"""
_OPEN_DEFINITION = r"\n[ \t>]{0,40}+\[[^\n]{0,1200}+"
RULE = Construct(
    "rule",
    rf"""\n[ \t>]{{0,40}}+(?:[-=*_|:+][ \t]{{0,3}}+){{3,200}}+(?=\n)
       | \n[ \t]{{0,40}}+(?:{_CODE_FENCE} | {_DEFINITION})[ \t]{{0,9}}+(?=\n)
       | \n(?=[ \t>]{{0,200}}+\n)""",
    unfinished=[_SIGNS_ONLY, _OPEN_DEFINITION, r"\n[ \t>]{0,40}+(?:```|~~~)[^\n]{0,1200}+"],
)
_BULLET = r"[-*+•◦▪‣●][ \t]"
_BOLD = r"[*_]{0,3}+"
_LABEL_WORD = r"[\w'’&/()%\#-]{1,24}+"
_LABEL = rf"""{_BOLD}(?P<label>(?=\p{{L}}){_LABEL_WORD}(?:\ {_LABEL_WORD}){{0,3}}+)
    (?:\.{_BOLD}|{_BOLD}\ ?)(?!(?<=\d):\d):{_BOLD}(?=[\s\d\p{{Sc}}])
    (?P<amount>\ ?{_BOLD}[\d\p{{Sc}}])?"""
_LINE = Construct(
    "line",
    rf"""\n(?P<indent>[ \t]{{0,40}}+)(?:>(?![\d=])[ \t]?){{0,10}}+
      (?: (?P<heading>\#{{1,6}}[ \t]) | (?P<row>\|) | (?P<bullet>{_BULLET}(?:\[[ xX]\][ \t])?)
        | (?P<number>\d{{1,3}})(?P<dot>[.)][ \t]) | (?={_LABEL}) )?""",
    unfinished=[
        _SIGNS_ONLY,
        rf"\n[ \t>]{{0,40}}+{_BULLET}\[[^\n]{{0,1200}}+",
        rf"""\n[ \t>]{{0,60}}+{_BOLD}(?:{_LABEL_WORD}{_BOLD}\ ){{0,4}}+
            (?:\S{{0,40}}+ | [^\s:]{{0,30}}+:{_BOLD}\ {_BOLD})""",
    ],
)
_HYPHEN = Construct(
    "hyphen",
    r"(?<=[\p{Ll}\p{Lo}\p{M}])[-\u00ad‐]\n[ \t]{0,20}+(?=[\p{Ll}\p{Lo}])",
    unfinished=[rf"[-\u00ad‐]{_SIGNS_ONLY}"],
)

# What controls speech, and is read even when markup is not.

_FLAG = r"""async | autofocus | autoplay | allowfullscreen | checked | controls | defer | disabled
    | download | hidden | itemscope | loop | multiple | muted | nowrap | open | playsinline
    | readonly | required | selected | [a-z]{1,9}-[\w-]{1,40}"""
_VALUE = r"""["“”][^"“”<>]*+["“”] | ['‘’][^'‘’<>]*+['‘’] | [^\s<>]++"""
# "a<b and c=d or e>f" has none. Our own controls may have any, and say what is wrong with them.
_ATTRIBUTES = rf"""
      (?<=(?i:<(?:break|voice|prosody|lang|speak)))\s(?=[^<>=]{{0,60}}+=)[^<>]{{0,2000}}+
    | \s(?=[^<>]{{0,2000}}+>)(?:[\s,;]*+(?:[\w:.@-]++\s*+=\s*+(?>{_VALUE})|(?:{_FLAG})\b))++\s*+"""
_OPEN_TAG = r"<[/!?]?[A-Za-z][^<>]{0,2040}+"
_TAG = Construct(
    "tag",
    rf"<(?P<closing>/)?(?P<name>[A-Za-z][\w:-]{{0,30}}+)(?P<attributes>{_ATTRIBUTES})?\s?/?>",
    unfinished=[_OPEN_TAG],
)
_OPEN_CONTROL = r"\[\h{0,9}+(?:[A-Za-z]{0,5}|(?i:voice|pause|cast)[^\]\n]{0,220}+\]?)"
_OPEN_COMMENT = r"<!--(?:(?!<!--|-->).){0,5000}+"
VOICE = Construct(
    "voice",
    r"(?:\[|<!--)\h{0,9}+(?i:voice)\h{0,9}+[:=](?P<voice_name>[^\]\n]{0,200}?)(?:\](?!\()|-->)",
    unfinished=[_OPEN_CONTROL, _OPEN_COMMENT],
)
_OPEN_READING = r"""<(?P<element>(?i:say-as|sub|phoneme|spell))
    (?P<element_attributes>\s[^<>]{0,2000}+)?(?<!/)>(?P<content>[^<]{0,2000}+)"""
_CONTROLS = (
    VOICE,
    Construct(
        "cast",
        r"\[\h{0,9}+(?i:cast)\h{0,9}+:(?P<member>[^\]\n]{0,200}+)\](?!\()",
        unfinished=[_OPEN_CONTROL],
    ),
    Construct(
        "pause",
        r"""\[\h{0,9}+(?i:pause)
            (?:\h{0,9}+(?:[:=]|(?=\d))(?P<pause_time>[^\]\n]{0,40}+)|\h{0,9}+)\](?!\()""",
        unfinished=[_OPEN_CONTROL],
    ),
    Construct(
        "reading",
        rf"{_OPEN_READING}</(?i:say-as|sub|phoneme|spell)>",
        unfinished=[_OPEN_TAG, rf"{_OPEN_READING}(?:</?[A-Za-z-]{{0,7}})?"],
    ),
    Construct(
        "sounded",
        rf"""\[(?P<sounded_word>[^\[\]\n]{{1,200}}+)\]
             \(/{SURELY_IPA}(?P<ipa>[^/\n]{{1,400}}+)/\)
           | \[\[(?=[^\[\]\n]{{0,400}}?{IPA_SIGN})(?P<ipa>[^\[\]\n]{{1,400}}+)\]\]""",
        unfinished=[
            r"""\[[^\[\]\n]{1,200}+(?:\](?:\((?:/[^/\n]{0,400}+/?)?)?)?
           | \[\[[^\[\]\n]{0,400}+\]?"""
        ],
    ),
)

# What stands within a line.

DATA = r"data:[\w.+/-]{1,80}+;base64,"
# A lone space between words is left in the text, which spares the scanner a token a word.
_SPACE = r"(?:[^\S\ ]|(?<=\s)\ )"
_UNSPOKEN = r"""<!(?i:doctype)[^<>]{0,200}+> | <\?xml[^<>]{0,200}+>
    | (?:<\|start\|>assistant)?<\|channel\|>final | <[|｜][\w▁]{2,40}+[|｜]>
    | [\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}•→←⇒\u2500-\u25ff]"""
_OPEN_SCRIPT = r"<(?i:script|style)\b(?:(?!</?(?i:script|style)).){0,5000}+"
_HIDDEN = Construct(
    "hidden",
    rf"{_OPEN_COMMENT}--> | {_OPEN_SCRIPT}</(?i:script|style)>",
    unfinished=[_OPEN_COMMENT, rf"{_OPEN_SCRIPT}(?:</?[A-Za-z]{{0,6}})?"],
)
_URL = rf"""<https?://[^\s<>]{{1,{LONGEST_LINK}}}+>
    | (?<![\w/@.-])(?:https?://|www\.|(?={HOST}[/?]))
      (?:[^\s<>()\[\]\\{_MARKS}"]|\\[_&]|\([^\s()]{{0,100}}+\)){{1,{LONGEST_LINK}}}(?<![.,;:!?*_'])"""
_BACKTICKS = r"""(?<=[\s(*"“])`{1,2}+"""
_CODE = Construct(
    "code",
    rf"{_BACKTICKS}(?=[^`\n]{{0,200}}?[<\[])(?P<code_text>[^`\s][^`\p{{C}}]{{0,200}}+)`",
    unfinished=[rf"{_BACKTICKS}[^`\s][^`\n]{{0,200}}+"],
)
_CITATION = Construct(
    "citation",
    r"""\[citation\ needed\] | (?<=[^\s(\[])\[(?:note\ \d\d?|edit)\]
      | 【\d[\d:]{0,9}+(?:†[^\s】]{0,60}+)?】 | <sup>\[\d{1,3}\]</sup> | \[\^\w{1,20}+\]:?
      | \ue200(?:file)?cite\ue202[\w\ue202-]{1,300}+\ue201
      | :contentReference\[oaicite:\d{1,3}\]\{index=\d{1,3}\}""",
    unfinished=[r"\[(?:citation|note)\ \w{0,6}+"],
)
# brackets.py tells whether these are words of their sentence.
_BRACKETED = Construct(
    "bracketed",
    r"""\[(?: (?P<note_numbers>[1-9]\d{0,2}(?:[,–-]\ ?\d{1,3}){0,9})\](?!\()
      | (?P<manner>[A-Za-z]{2,15}+(?:\ [A-Za-z]{2,15}+){0,2}+)\](?!\(|\[[\w-]{0,30}+\]) )""",
    unfinished=[r"\[[\w,–\ -]{1,50}+(?:\]\s{0,9}+)?"],
)
# The bracket in "q[front]" parts two words, where that in "walk[ed]" does not.
OPENS_INDEX = r"""(?<=[A-Za-z])\[(?!(?<=[A-Za-z]{2}\[)(?:e?[sdn]|e|ing|ly|er|ie[sd]|y)\])
    (?=[A-Za-z][\w+*/-]{0,30}+\](?![A-Za-z]))"""
# "[yes][no]" is two words, where "[the manual][docs]" and "[here][1]" are links.
_LINK_TARGET = Construct(
    "link",
    r"""\]\((?:[^()\s]|\([^()\s]{0,100}+\)){0,2000}+(?:\ "[^"\n]{0,200}+")?\)
      | (?<=\[|\w\ \w{1,30})\]\[[\w-]{0,30}+\] | (?<=[\p{L}\p{M}]{4})\]\[\d{0,3}+\]""",
    unfinished=[r"""\]\(\S{0,2000}+\ (?:"[^"\n]{0,200}+"?)?"""],
)
# One that begins or ends a line only decorates it.
_ARROW_SIGN = r"(?:[→⇒⟶⇌]|->)"
_AFTER_A_WORD = rf"""{_ARROW_SIGN}(?<=[\w\p{{N}})\]%*`"'”’+⁺⁻°$]\ {{0,3}}{_ARROW_SIGN})"""
_BEFORE_A_WORD = r"""\ {0,3}+[*`"'“‘(\[~+−-]{0,4}+"""
_ARROW = Construct(
    "arrow",
    rf"{_AFTER_A_WORD}(?={_BEFORE_A_WORD}[\w\p{{Sc}}])",
    unfinished=[_AFTER_A_WORD + _BEFORE_A_WORD],
)
# The keys of a telephone, and the sign of a number.
_KEPT_SIGN = rf"""(?<![\w*])\*\d{{1,6}}(?:\*\d{{1,12}}){{0,6}}\#
    | (?<=[\ ("'“‘])\#(?=[\s.,;:!?{_MARKS})"'”’]) | (?<![&\#])\#(?=\d) | (?<=\bC)\#"""
# asterisks.py tells whether these are emphasis. Before a number, that takes a closing one to show.
# Emphasis ends within its sentence, unless it begins with that sentence.
_STOP = rf"[.!?{_MARKS}]\s"
_CLOSING_STARS = r"(?<=[^\s*])\*{1,3}+(?![\d*])"
_EMPHASISED = rf"""(?=\d)(?!\d{{1,6}}\#)
    (?: (?<=(?:\n|{_STOP})\*{{1,3}}) (?:(?!{_CLOSING_STARS}|\n\n).){{0,200}}+
      | (?:(?!{_CLOSING_STARS}|\n\n|{_STOP}).){{0,200}}+ )"""
_STARS = Construct(
    "stars",
    rf"\*{{1,200}}+(?=(?<!\d\*{{1,3}})(?>{_EMPHASISED})(?P<closing_stars>{_CLOSING_STARS}))?",
    unfinished=[rf"""(?<![\d*])\*{{1,3}}+(?>{_EMPHASISED})\*{{0,3}}+ | (?<=[\w)]\ )\*\*\ """],
)
_HIGHLIGHTED = r"(?<![\w=)\]]==)(?=[^\s=])(?:(?!==|\n\n).){1,300}+"
_HIGHLIGHT = Construct(
    "highlight",
    rf"==(?={_HIGHLIGHTED}(?<=\S)==(?![\w=]))",
    unfinished=[rf"=={_HIGHLIGHTED}(?:==)?"],
)
# Before a number it means "about", and between two it means "to".
_DECORATIVE_TILDE = r"""~(?: ~ | (?<=[^\s\d(\[=<>:"'“‘`]~)(?![\w\p{Sc}/=]|[.-]\d)
    | (?<=[\d\ ]~)(?=\n|[.!?]\s) | (?<!\w~)(?=[\p{L}\p{M}]{1,30}+~) )"""
_DROPPED = rf"""!?\[ | [\]`] | {_DECORATIVE_TILDE}
    | (?<![\p{{L}}\p{{M}}\d])_{{1,200}}+ | _{{1,200}}+(?![\p{{L}}\p{{M}}\d])
    | (?<![\w&])\#{{1,200}}+"""
_RAISED = r"""<sup>(?P<raised_text>[^<>\s&\[]{1,12}+)</sup>
    (?:[/⁄]<sub>(?P<lowered_text>\w{1,4}+)</sub>)?"""
_MASK = rf"(?<![\p{{L}}\p{{M}}*])\*{{4,{LONGEST_LINK}}}+(?!\p{{L}}) | •{{2,{LONGEST_LINK}}}+"
_INVISIBLE = r"""\x1b\[[\d;]{0,30}+[A-Za-z] | (?![\u200c\u200d])
    [\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\u20e3\ufffc\ufffd]"""

# Where two rows match at one place, the earlier wins.
MARKUP = (
    _FRONT_MATTER,
    # The start of a file that is embedded in a link, a link's definition or a tag.
    Construct("in_link", rf"\]\(<?{DATA}"),
    Construct(
        "in_definition", rf"\n\ {{0,3}}+\[[^\]\n]{{1,100}}+\]:\ <?{DATA}", [_OPEN_DEFINITION]
    ),
    Construct("in_tag", rf"""<[A-Za-z]{{1,30}}+\s[^<>]{{0,1900}}?=["']?{DATA}""", [_OPEN_TAG]),
    Construct("underline", r"(?<=\S)\n(?:={3,200}+|-{3,200}+)(?=\n)", [_SIGNS_ONLY]),
    Construct("math", latex.FENCED, [latex.UNFINISHED_FENCE]),
    RULE,
    _LINE,
    *_CONTROLS,
    # slashes.py tells whether this is a link, or phonemes in plain letters.
    Construct("slashes", r"\[(?P<linked_word>[\p{L}\p{M}]{1,40}+)\]\(/(?P<path>[a-z]{1,40}+)/\)"),
    _HYPHEN,
    Construct("mask", _MASK),
    Construct("ten", "🔟"),
    _HIDDEN,
    _ARROW,
    Construct("space", f"{_SPACE} | {_UNSPOKEN}", [_OPEN_TAG]),
    Construct("url", _URL),
    Construct("math", latex.EQUATION, [latex.UNFINISHED]),
    # A tag that is escaped, or anything in backticks, is only mentioned.
    Construct("mentioned", r"(?:\\<|&lt;)/?(?P<word>[A-Za-z][\w:-]{0,30}+)/?(?:\\?>|&gt;)"),
    _CODE,
    Construct("escaped", r"\\[[:punct:]$+<=>`|~【]"),
    _CITATION,
    _BRACKETED,
    _LINK_TARGET,
    Construct("space", rf"\](?=\[) | {OPENS_INDEX}"),
    Construct("raised", _RAISED),
    _TAG,
    Construct("entity", r"&(?:\#\d{1,7}|\#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});"),
    Construct("kept", _KEPT_SIGN),
    Construct("times", r"(?<=\d)\*(?=\d)"),
    _STARS,
    _HIGHLIGHT,
    Construct("end_of_highlight", r"==(?<=\S==)(?![\w=])"),
    Construct("pipe", r"\|"),
    Construct("styled", r"[\uff01-\uff5e\u2460-\u24e9\ufb00-\ufb06\U0001d400-\U0001d7ff]"),
    Construct("dropped", _DROPPED),
    Construct("invisible", _INVISIBLE),
)
# For a text that is to be read as it was typed.
CONTROLS_ONLY = (
    Construct("blank", r"\n(?=[^\S\n]{0,200}+\n)", [_SIGNS_ONLY]),
    Construct("space", rf"{_SPACE} | [\x1c-\x1f]"),
    *_CONTROLS,
    _TAG,
    Construct("invisible", r"\p{Cs}"),
)
