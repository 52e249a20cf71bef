"""Word's equations, in Office Math Markup Language, as LaTeX."""

from __future__ import annotations

from xml.etree.ElementTree import Element

import regex

from vaak.books.equations import notation

_FONTS = {"double-struck": "mathbb", "script": "mathcal"}
# Authors set several equations apart on one line with the space bar.
_WIDE_GAP = regex.compile(r"\s{3,}|[\t\u2003]")


def latex_of(element: Element) -> str:
    name = element.tag.rpartition("}")[2]

    def part(wanted: str) -> str:
        return " ".join(parts(wanted))

    def parts(wanted: str) -> list[str]:
        return [latex_of(child) for child in element.iterfind(f"{{*}}{wanted}")]

    def setting(wanted: str, default: str = "") -> str:
        return _value(element.find(f"{{*}}{name}Pr/{{*}}{wanted}"), default)

    match name:
        case "r":
            return _run(element)
        case "f":
            return notation.fraction(part("num"), part("den"), setting("type") != "noBar")
        case "rad":
            return notation.root(part("e"), part("deg"))
        case "sSub" | "sSup" | "sSubSup":
            return notation.scripted(part("e"), part("sub"), part("sup"))
        case "sPre":
            return notation.scripted("", part("sub"), part("sup")) + part("e")
        case "nary":
            operator = notation.scripted(setting("chr", "∫"), part("sub"), part("sup"))
            return f"{operator} {part('e')}"
        case "limLow":
            return notation.scripted(part("e"), part("lim"))
        case "limUpp":
            return notation.scripted(part("e"), "", part("lim"))
        case "d":
            opening, closing = setting("begChr", "("), setting("endChr", ")")
            inside = notation.symbols(setting("sepChr", "|")).join(parts("e"))
            return notation.symbols(opening) + inside + notation.symbols(closing)
        case "func":
            return rf"{part('fName')}\,{part('e')}"
        case "acc":
            return notation.accented(part("e"), setting("chr", "\u0302"))
        case "bar" if setting("pos") == "top":
            return notation.accented(part("e"), "¯")
        case "groupChr" if setting("chr", "⏟") in ("⏟", "⏞", "︷", "︸"):
            return rf"\underbrace{{{part('e')}}}"
        case "groupChr":  # An arrow, with its label.
            return notation.scripted(setting("chr"), "", part("e"))
        case "m":
            lines = element.iterfind("{*}mr")
            return notation.table(map(latex_of, line.iterfind("{*}e")) for line in lines)
        case "eqArr":
            return notation.table([line.replace(r"\&", "&")] for line in parts("e"))
        case "oMathPara":
            return r" \\ ".join(parts("oMath"))
        case "phant" if setting("show") in ("0", "off", "false"):
            return ""
        case "drawing" | "object" | "pict":
            raise notation.UnknownNotation
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    return "".join(map(latex_of, element))


def _value(setting: Element | None, default: str = "") -> str:
    if setting is None:
        return default
    return next((value for key, value in setting.attrib.items() if key.endswith("val")), default)


def _run(run: Element) -> str:
    if run.find("{*}sym") is not None:
        raise notation.UnknownNotation
    text = "".join(each.text or "" for each in run.iterfind(".//{*}t"))
    return r"\quad ".join(_styled(part, run) for part in _WIDE_GAP.split(text))


def _styled(text: str, run: Element) -> str:
    if run.find("{*}rPr/{*}nor") is not None or regex.search(r"[a-z]{2} +[a-z]{3}", text):
        return notation.words(text)
    style = _value(run.find("{*}rPr/{*}sty"))
    font = _FONTS.get(_value(run.find("{*}rPr/{*}scr"))) or {"p": "mathrm"}.get(style)
    symbols = regex.sub(r"(?<=\p{L}) (?=\p{L})", r"\\,", notation.symbols(text))
    symbols = " " * text.startswith(" ") + symbols + r"\," * bool(regex.search(r"\p{L} $", text))
    return rf"\{font}{{{symbols}}}" if font and regex.search("[A-Za-z]", text) else symbols
