"""The constructs of markdown, HTML and SSML, each known by its own few characters."""

import regex

from vaak.text.given_phonemes import IPA_SIGN
from vaak.text.languages import sentence_marks
from vaak.text.urls import HOST

# No construct that lacks a space is longer than this. The longest are signed links.
_LONGEST_LINK = 8000
LONGEST_UNSPACED = _LONGEST_LINK + 500
_MARKS = sentence_marks()

# The patterns, and the scanner, look this many characters back.
CONTEXT = 80

_FLAG = r"""async | autofocus | autoplay | allowfullscreen | checked | controls | defer | disabled
    | download | hidden | itemscope | loop | multiple | muted | nowrap | open | playsinline
    | readonly | required | selected | [a-z]{1,9}-[\w-]{1,40}"""
_VALUE = r"""["“”][^"“”<>]*+["“”] | ['‘’][^'‘’<>]*+['‘’] | [^\s<>]++"""
# "a<b and c=d or e>f" has none. Our own controls may have any, and say what is wrong with them.
_ATTRIBUTES = rf"""
      (?<=(?i:<(?:break|voice|prosody|lang|speak)))\s(?=[^<>=]{{0,60}}+=)[^<>]{{0,2000}}+
    | \s(?=[^<>]{{0,2000}}+>)(?:[\s,;]*+(?:[\w:.@-]++\s*+=\s*+(?>{_VALUE})|(?:{_FLAG})\b))++\s*+"""
_TAG = rf"""(?P<tag><(?P<closing>/)?(?P<name>[A-Za-z][\w:-]{{0,30}}+)
           (?P<attributes>{_ATTRIBUTES})?\s?/?>)"""
_VOICE = r"""(?P<voice>(?:\[|<!--)\h{0,9}+(?i:voice)\h{0,9}+[:=]
    (?P<voice_name>[^\]\n]{0,200}?)(?:\](?!\()|-->))"""
_PAUSE = r"""(?P<pause>\[\h{0,9}+(?i:pause)
    (?:\h{0,9}+(?:[:=]|(?=\d))(?P<pause_time>[^\]\n]{0,40}+)|\h{0,9}+)\](?!\())"""
_OPENS_READING = (
    r"<(?P<element>(?i:say-as|sub|phoneme|spell))(?P<element_attributes>\s[^<>]{0,2000}+)?(?<!/)>"
)
_READING = (
    rf"(?P<reading>{_OPENS_READING}(?P<content>[^<]{{0,2000}}+)</(?i:say-as|sub|phoneme|spell)>)"
)
_CAST = r"(?P<cast>\[\h{0,9}+(?i:cast)\h{0,9}+:(?P<member>[^\]\n]{0,200}+)\](?!\())"
_SOUNDED = rf"""(?P<sounded>
    \[(?P<sounded_word>[^\[\]\n]{{1,200}}+)\]\(/(?=[^/\n]{{0,400}}?{IPA_SIGN})(?P<ipa>[^/\n]{{1,400}}+)/\)
  | \[\[(?=[^\[\]\n]{{0,400}}?{IPA_SIGN})(?P<ipa>[^\[\]\n]{{1,400}}+)\]\] )"""
_CONTROLS = rf"{_VOICE} | {_CAST} | {_PAUSE} | {_READING} | {_SOUNDED}"

# A lone space between words is left in the text, which spares the scanner a token a word.
_SPACE = r"(?:[^\S\ ]|(?<=\s)\ )"
_LAYOUT = rf"(?P<blank>\n(?=[^\S\n]{{0,200}}+\n)) | (?P<space>{_SPACE}|[\x1c-\x1f])"

_FENCE = r"\n(?:---|\+\+\+)[ \t]{0,40}+"
_MATTER = rf"(?:(?!{_FENCE}\n).){{0,5000}}+"
_FIELDS = rf"\A{_FENCE}\n(?P<fields>(?=[\w-]{{1,40}}+\ ?[:=]){_MATTER})"
_UNDERLINE = r"(?<=\S)\n(?:={3,200}+|-{3,200}+)(?=\n)"
_CODE_FENCE = r"""(?:`{3,9}+|~{3,9}+)\ ?[\w+\#.:/-]{0,60}+
    (?:\ ?\{[^{}\n]{0,200}+\} | \ \w{1,20}+=(?:"[^"\n]{0,100}+"|\S{1,100}+)){0,5}+"""
_DEFINITION = r"""\[[^\]\n^]{1,100}+\]:\ (?:https?:|\.{0,2}/|\#[a-z])\S{0,300}+
    (?:\ ["'(][^\n]{0,100}?["')])?"""
_RULE = rf"""\n[ \t>]{{0,40}}+(?:[-=*_|:+][ \t]{{0,3}}+){{3,200}}+(?=\n)
    | \n[ \t]{{0,40}}+(?:{_CODE_FENCE} | {_DEFINITION})[ \t]{{0,9}}+(?=\n)
    | \n(?=[ \t>]{{0,200}}+\n)"""
_LINE = r"""\n(?P<indent>[ \t]{0,40}+)(?:>(?![\d=])[ \t]?){0,10}+
    (?: (?P<heading>\#{1,6}[ \t]) | (?P<row>\|)
      | (?P<bullet>[-*+•◦▪‣●][ \t](?:\[[ xX]\][ \t])?)
      | (?P<number>\d{1,3})(?P<dot>[.)][ \t]) )?"""
_URL = rf"""<https?://[^\s<>]{{1,{_LONGEST_LINK}}}+>
    | (?<![\w/@.-])(?:https?://|www\.|(?={HOST}[/?]))
      (?:[^\s<>()\[\]\\{_MARKS}"]|\\[_&]|\([^\s()]{{0,100}}+\)){{1,{_LONGEST_LINK}}}(?<![.,;:!?*_'])"""
_HIDDEN = r"""<!--(?:(?!<!--|-->).){0,5000}+-->
    | <(?i:script|style)\b(?:(?!</?(?i:script|style)).){0,5000}+</(?i:script|style)>"""
_UNSPOKEN = r"""<!(?i:doctype)[^<>]{0,200}+> | <\?xml[^<>]{0,200}+>
    | (?:<\|start\|>assistant)?<\|channel\|>final | <[|｜][\w▁]{2,40}+[|｜]>
    | [\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}•→←⇒\u2500-\u25ff]"""
# A tag that is escaped, or anything in backticks, is only mentioned.
_MENTIONED = r"""(?P<mentioned>(?:\\<|&lt;)/?(?P<word>[A-Za-z][\w:-]{0,30}+)/?(?:\\?>|&gt;))
    | (?P<code>(?<=[\s(*"“])`{1,2}+(?=[^`\n]{0,200}?[<\[])
      (?P<code_text>[^`\s][^`\p{C}]{0,200}+)`)"""

# A formula has commands, single letters and signs, and no ordinary word or end of a sentence.
_FORMULA = r"""(?:\\(?:text|mathrm)\{[^{}\n]{0,60}+\} | \\[A-Za-z]{1,20}+ | \\[ ,;!%{}]
    | [A-Za-z]{1,2}+(?![A-Za-z]) | [\d+*/=<>^_{}()|!'-] | \.(?=\d) | ,(?!\ \d) | \ ){1,200}+"""
_MATH = rf"""\$(?!\ )(?=[^$]{{0,400}}?[A-Za-z\\^=])(?P<formula>{_FORMULA})(?<![\ (/-])\$(?!\d)
    | \$\$\s?(?P<formula>{_FORMULA})\s?\$\$ | \\[(\[]\s?(?P<formula>{_FORMULA})\s?\\[)\]]"""

_NOTE_NUMBERS = r"[1-9]\d{0,2}(?:[,–-]\ ?\d{1,3}){0,9}"
_CITATION = r"""\[citation\ needed\] | (?<=[^\s(\[])\[(?:note\ \d\d?|edit)\]
    | 【\d[\d:]{0,9}+(?:†[^\s】]{0,60}+)?】 | <sup>\[\d{1,3}\]</sup> | \[\^\w{1,20}+\]:?
    | \ue200(?:file)?cite\ue202[\w\ue202-]{1,300}+\ue201
    | :contentReference\[oaicite:\d{1,3}\]\{index=\d{1,3}\}"""
# brackets.py tells whether these are words of their sentence.
_BRACKETED = rf"""\[(?: (?P<note_numbers>{_NOTE_NUMBERS})\](?!\()
    | (?P<manner>[A-Za-z]{{2,15}}+(?:\ [A-Za-z]{{2,15}}+){{0,2}}+)\](?!\(|\[[\w-]{{0,30}}+\]) )"""
_MASK = rf"(?<![\p{{L}}\p{{M}}*])\*{{4,{_LONGEST_LINK}}}+(?!\p{{L}}) | •{{2,{_LONGEST_LINK}}}+"
# The keys of a telephone, and the sign of a number.
_KEPT_SIGN = rf"""(?<![\w*])\*\d{{1,6}}(?:\*\d{{1,12}}){{0,6}}\#
    | (?<=[\ ("'“‘])[*\#](?=[\s.,;:!?{_MARKS})"'”’]) | (?<![&\#])\#(?=\d) | (?<=\bC)\#"""
# "[yes][no]" is two words, where "[the manual][docs]" and "[here][1]" are links.
_LINK_TARGET = r"""\]\((?:[^()\s]|\([^()\s]{0,100}+\)){0,2000}+(?:\ "[^"\n]{0,200}+")?\)
    | (?<=\[|\w\ \w{1,30})\]\[[\w-]{0,30}+\] | (?<=[\p{L}\p{M}]{4})\]\[\d{0,3}+\]"""
_DROPPED = r"""!?\[ | [\]`*] | ~~
    | (?<![\p{L}\p{M}\d])_{1,200}+ | _{1,200}+(?![\p{L}\p{M}\d])
    | (?<![\w&])\#{1,200}+"""
_LINE_END_HYPHEN = r"(?<=[\p{Ll}\p{Lo}\p{M}])[-\u00ad‐]\n[ \t]{0,20}+(?=[\p{Ll}\p{Lo}])"
_INVISIBLE = r"""\x1b\[[\d;]{0,30}+[A-Za-z] | (?![\u200c\u200d])
    [\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\u20e3\ufffc\ufffd]"""
_DATA = r"data:[\w.+/-]{1,80}+;base64,"
# The start of a file that is embedded in a link, a link's definition or a tag.
_EMBEDDED = rf"""(?P<in_link>\]\(<?{_DATA})
  | (?P<in_definition>\n\ {{0,3}}+\[[^\]\n]{{1,100}}+\]:\ <?{_DATA})
  | (?P<in_tag><[A-Za-z]{{1,30}}+\s[^<>]{{0,1900}}?=["']?{_DATA})"""

_MARKUP = rf"""
    (?P<front_matter>{_FIELDS}{_FENCE}(?=\n))
  | {_EMBEDDED}
  | (?P<underline>{_UNDERLINE})
  | (?P<rule>{_RULE})
  | (?P<line>{_LINE})
  | {_CONTROLS}
  | (?P<hyphen>{_LINE_END_HYPHEN})
  | (?P<mask>{_MASK})
  | (?P<ten>🔟)
  | (?P<hidden>{_HIDDEN})
  | (?P<space>{_SPACE} | {_UNSPOKEN})
  | (?P<url>{_URL})
  | (?P<math>{_MATH})
  | {_MENTIONED}
  | (?P<escaped>\\[[:punct:]$+<=>`|~【])
  | (?P<citation>{_CITATION})
  | (?P<bracketed>{_BRACKETED})
  | (?P<link>{_LINK_TARGET})
  | (?P<space>\](?=\[))
  | (?P<raised><sup>(?P<raised_digits>\d{{1,3}})</sup>)
  | {_TAG}
  | (?P<entity>&(?:\#\d{{1,7}}|\#[xX][0-9a-fA-F]{{1,6}}|[A-Za-z]\w{{1,30}});)
  | (?P<kept>{_KEPT_SIGN})
  | (?P<times>(?<=\d)\*(?=\d))
  | (?P<pipe>\|)
  | (?P<styled>[\uff01-\uff5e\u2160-\u217f\u2460-\u24e9\ufb00-\ufb06\U0001d400-\U0001d7ff])
  | (?P<dropped>{_DROPPED})
  | (?P<invisible>{_INVISIBLE})
"""
# Every construct that can hold a space, cut short by the end of what has arrived.
_OPEN = rf"""(?:
    [-\u00ad‐]?\n[^\p{{L}}\n]{{0,1000}}+
  | \n[ \t>]{{0,40}}+(?:```|~~~|\[|[-*+•◦▪‣●][ \t]\[)[^\n]{{0,1200}}+
  | \A{_FENCE}\n[\w-]{{0,40}}+\ ? | {_FIELDS}
  | <!--(?:(?!<!--|-->).){{0,5000}}+
  | <(?i:script|style)\b(?:(?!</?(?i:script|style)).){{0,5000}}+(?:</?[A-Za-z]{{0,6}})?
  | \[\h{{0,9}}+(?:[A-Za-z]{{0,5}}|(?i:voice|pause|cast|citation|note)[^\]\n]{{0,220}}+\]?)
  | \[[\w,–\ -]{{1,50}}+\]\s{{0,9}}+ | (?<=[\s(*"“])`{{1,2}}+[^`\s][^`\n]{{0,200}}+
  | {_OPENS_READING}[^<]{{0,2000}}+(?:</?[A-Za-z-]{{0,7}})?
  | \[[^\[\]\n]{{1,200}}+(?:\](?:\((?:/[^/\n]{{0,400}}+/?)?)?)? | \[\[[^\[\]\n]{{0,400}}+\]?
  | <[/!?]?[A-Za-z][^<>]{{0,2040}}+
  | \]\(\S{{0,2000}}+\ (?:"[^"\n]{{0,200}}+"?)?
  | (?:\$\$\s?|\$(?!\ )|\\[(\[]\s?)(?:{_FORMULA})?\s?
    (?:\\(?:(?:text|mathrm)\{{[^{{}}\n]{{0,60}}+)?|\$|\.)?
)\Z"""

_FLAGS = regex.VERBOSE | regex.DOTALL
AS_TYPED = regex.compile(rf"{_LAYOUT} | {_CONTROLS} | {_TAG} | (?P<invisible>\p{{Cs}})", _FLAGS)
# Nothing begins inside a word, and saying so spares most letters all of the alternatives.
CLEANED = regex.compile(rf"(?!(?<=\w)[A-Za-z\u0900-\u0d7f])(?:{_MARKUP})", _FLAGS)
STILL_OPEN = regex.compile(_OPEN, _FLAGS)
VOICE_TAG = regex.compile(_VOICE, _FLAGS)
# A text without one of these has no control that could be wrong.
MAY_CONTROL = regex.compile(
    r"(?i)(?:\[|<(?:!--)?)\h{0,9}+(?:voice|pause|cast|break|prosody|phoneme)"
)
RULE = regex.compile(rf"(?P<rule>{_RULE})", _FLAGS)
END_OF_EMBEDDED = {
    "in_link": regex.compile(r"\)|(?=\n)"),
    "in_definition": regex.compile(r"(?=\s)"),
    "in_tag": regex.compile(r">|(?=<)"),
}
# What says nothing of the script that a text is written in.
NOT_WORDS = regex.compile(
    r"(?is)<[/!?]?[a-z-][^<>]*+(?:>|\Z)"
    rf"| \[(?:voice|pause|cast)[^\]]{{0,220}}+(?:\]|\Z) | {_DATA}[\w+/=]*+",
    regex.VERBOSE,
)
