"""How an equation is marked in a text, and told from a price.

Live text waits while an equation may still be open. So the pattern gives up at the first word of
prose, unless a command or a power has already shown that this is LaTeX.
"""

from functools import cache

import regex

# The kind of `SayAs` that an equation is.
KIND = "latex"
# It stands for an equation that a book's reader could not make out.
UNREADABLE = r"\unreadable"
LONGEST = 4000

_BREAK = r"\n(?![ \t>]{0,40}+\n)"
_PROSE = r"(?<=\s)(?:or|to|is|in|of|at|on|if|so|we|it|se|ya|ka|ki|ke)\s"
_TERM = rf"""(?: (?!{_PROSE})[A-Za-z]{{1,2}}+(?![A-Za-z])
    | (?<![\w.,:;)]\s|\d/|\w-)[A-Za-z]{{3,20}}+ | (?<=\s)(?:sin|cos|tan|log|[A-Z]{{3,4}})\b
    | [\d\p{{Greek}}\p{{Sm}}\p{{No}}\U0001d400-\U0001d7ffℂ-ℤ*/_{{}}()\[\]!'′°·…%,;:&\ \t-]
    | \.(?!\s\p{{L}}) | \\[\ ,;:!%{{}}|\\] | {_BREAK} )"""
_SURE = r"(?:\\[A-Za-z,]|\^|_\{)"
_TEXT = r"\\(?:text[a-z]{0,6}+|mbox)\{[^{}\n]{0,200}+"
_ANYTHING = rf"(?: {_TEXT} | \\[^()\[\]\n] | [^$\\\n] | \\?{_BREAK} )"
_TERMS = rf"(?:(?!{_SURE}){_TERM}){{0,400}}+"
_LATEX = rf"{_TERMS}(?={_SURE}){_ANYTHING}{{1,{LONGEST + 1}}}+"
_EITHER = rf"{_TERMS}(?:(?={_SURE}){_ANYTHING}{{1,{LONGEST}}}+)?+"
# Jekyll's markdown takes one backslash away, so its authors write \\(x\\).
_GOES_ON = r"(?!\\\\[)\]])"
_DOUBLED = rf"""\\\\(?:(?P<round>\()|\[)
    (?P<formula>(?:(?!{_SURE}){_GOES_ON}(?:\\[_*]|{_TERM})){{0,400}}+
    (?:(?={_SURE})(?:{_GOES_ON}{_ANYTHING}){{1,{LONGEST}}}+)?+)"""
# A backslash that is there only for markdown's sake.
MARKDOWN_ESCAPE = regex.compile(r"\\(?=[_*])|\\\\\K\\\\|\\(?=\\[A-Za-z{}|,;!])")
# Not a shell's variable, as in $HOME\bin or ${name}, nor the sign in US$5 or 5$.
_OPENS = r"\$(?!\$|[A-Z]{3,20}+[\\/_]|\{\w{1,40}+\}[^_^])(?!(?<=\d\$)[^\\^_]|(?<=\p{L}\$)\d)"
_CLOSES = r"(?<![\s(\[/,;:$]|[^$][-+=~]|[\ (]US)\$(?!\d|[A-Za-z]{3}|\{)"
_ENVIRONMENT = r"(?:equation|align|alignat|gather|multline|eqnarray|displaymath)\*?"
_BEGUN = rf"""\\begin\{{{_ENVIRONMENT}\}}
    (?:(?!\\(?:begin|end)\{{{_ENVIRONMENT}\}})(?:[^\n]|{_BREAK})){{0,{LONGEST}}}+"""

EQUATION = rf"""\$\$(?![\s$]{{0,40}}\$|,?\s(?:and|but|vs)\s)(?P<formula>{_EITHER})\$\$
    | {_OPENS}(?: (?P<formula>{_LATEX})\$ | (?!\s)(?P<formula>{_TERMS}){_CLOSES} )
    | \\[(\[](?![A-Za-z]{{3,20}}+\\[)\]])(?P<formula>{_EITHER})(?!(?<=\\)\\\))\\[)\]]
    | {_DOUBLED}\\\\(?(round)\)|\])
    | (?P<formula>{_BEGUN}\\end\{{{_ENVIRONMENT}\}})"""
UNFINISHED = rf"(?: (?:\$\$?|\\[(\[]){_EITHER} | {_DOUBLED} | {_BEGUN} )\S{{0,40}}+"
_FENCE = rf"\n\ {{0,8}}+```\ ?math\ {{0,9}}+\n(?P<formula>[^`]{{0,{LONGEST}}}+)"
FENCED = rf"{_FENCE}```"
UNFINISHED_FENCE = rf"{_FENCE}`{{0,3}}+"


@cache
def equations() -> regex.Pattern[str]:
    return regex.compile(EQUATION, regex.VERBOSE)


def inert(latex: str) -> str:
    """On one line, with nothing that could end it early or be taken for other markup."""
    latex = regex.sub(r"(?<![\\\d] ?)%.*\n", " ", latex)
    latex = regex.sub(r"<(?=[\w/!|])|\[(?=(?i:voice|pause|cast|/?think|tool))", r"\g<0>{}", latex)
    latex = regex.sub(
        rf"(?:{_TEXT}|\\[^()\[\]])(*SKIP)(*FAIL)|\\[()\[\]]?|[$`]", " ", " ".join(latex.split())
    )
    return latex.strip()


def delimited(latex: str, before: str, after: str) -> str:
    """As it is written in markdown, between those words. `latex` is `inert`."""
    plain = f"${latex}$"
    found = equations().match(before + plain + after, len(before))
    is_known = found and found.end() == len(before + plain)
    # A thin space prints as nothing, and leaves no doubt that this is LaTeX.
    return plain if is_known else rf"$\,{latex}$"
